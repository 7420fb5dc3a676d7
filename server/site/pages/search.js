// Back can show a page as it was left, with the next search typed into its form. That would not
// match the rows, so the form gets the values that the server sent.
addEventListener("pageshow", (event) => {
  if (event.persisted) document.querySelector("form.search").reset();
});
