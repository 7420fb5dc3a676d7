"""The pages, in a real browser."""

import pytest
from browser import Browser
from bundles import BUGGY, NEW_LINE, OLD_LINE, Draft
from harness import FAULTS, Place

# One browser serves all of them.
pytestmark = pytest.mark.xdist_group("browser")

MARKUP = "<img src=x onerror=alert(1)>\"'&amp;{{uid}}<script>alert(2)<!--"
LONG = "w" * 200


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("chromium"))
    try:
        browser.start()
        yield browser
    finally:
        browser.stop()


@pytest.fixture
def browser(chromium):
    chromium.reset()
    return chromium


def hostile_draft():
    draft = Draft(MARKUP + LONG, MARKUP, "exception", file=MARKUP + ".c",
                  source=f"/* </td>{MARKUP}{LONG} */\n{BUGGY}", new_line=f"</table>{MARKUP}",
                  errors=f"</pre>{MARKUP}\x1b[31m\u202e{LONG}", data=f"</pre>{MARKUP}".encode())
    draft.manifest["failure"].update(title=MARKUP, detail=MARKUP, output=MARKUP,
                                     tests=["test_row", MARKUP])
    draft.manifest.update(notes=[MARKUP + LONG], licence=MARKUP, anonymized=True, ranking={
        "method": "coverage", "revision": MARKUP, "failing": 2, "passing": 1, "suspects": [
            {"file": MARKUP + ".c", "line": line, "score": 816, "changed": True}
            for line in (1, -1, 1 << 40)] + [{"file": "../absent", "line": 1}]})
    draft.members["LICENSE"] = MARKUP.encode()
    draft.suite["cases"].append(draft.specimen("prices.csv", draft.data))
    for specimen in draft.suite["cases"] + draft.suite["guards"]:
        specimen["run"]["argv"].append("<script>" + LONG)
        specimen["run"]["inputs"][0]["path"] += MARKUP
        specimen["responses"][0].update(errors=MARKUP, output=draft.blob(MARKUP.encode()))
    return draft


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Place(tmp_path_factory.mktemp("site") / "data") as place:
        server = place.serve("--public")
        alice = server.client("alice")
        for i in range(28):
            alice.add(Draft(f"filler{i}", "fill & more", language="c++"))
        server.plain = alice.add(Draft(errors="bad row\n"))
        server.hostile = alice.add(hostile_draft())
        server.client("lab", "verifier").report(server.plain, "verified", system="debian 12")
        server.client(MARKUP, "verifier").report(server.hostile, "failed", system=MARKUP,
                                                 reason=MARKUP)
        yield server


def test_searching_filtering_and_paging(browser, site):
    browser.open(site.url)
    assert len(browser.texts(".summary")) == 25
    browser.type("[name=q]", "sigsegv")
    browser.type("[name=project]", "fill & more")
    browser.each("[name=language]", "e.value = 'c++'")
    browser.follow(".search button")
    assert browser.texts(".summary")[0] == "SIGSEGV in filler27 (table.c:8)"
    browser.follow("[rel=next]")
    assert browser.texts(".summary") == [f"SIGSEGV in filler{i} (table.c:8)" for i in (2, 1, 0)]
    assert browser.each(".search [name]", "e.value") == ["sigsegv", "fill & more", "", "c++"]
    assert browser.texts("[rel=next]") == []
    browser.type("[name=q]", "nothing")
    browser.follow(".search button")
    assert "No fault matches" in browser.texts("main")[0]


def test_the_page_of_a_fault(browser, site):
    browser.open(f"{site.url}/?q=parse_row&project=table")
    browser.follow(".summary")
    assert browser.texts("h1") == ["SIGSEGV in parse_row (table.c:8)"]
    assert browser.texts(".stack code") == ["strtol", "parse_row", "main"]
    assert browser.texts("#failure dt")[:2] == ["Command", "Result"]
    browser.follow(".stack a", "Page.navigatedWithinDocument")
    assert browser.texts(":target th, :target td") == ["8", OLD_LINE]
    assert browser.texts(":target .k, :target .n") == ["return", "1"]
    assert browser.texts("#source .c") == ["/* The number behind", " * the comma. */"]
    assert browser.texts(".removed > *") == ["8", "", "-", OLD_LINE]
    assert browser.texts(".added > *") == ["", "8", "+", NEW_LINE]
    assert len(set(browser.each("#fix tr", "getComputedStyle(e).backgroundColor"))) == 3
    assert browser.texts("#failure pre") == ["bad row\n"]
    assert browser.texts("#inputs pre") == ["apples,3\npears\n", "3\n", "$ ./table good.csv\n"]
    assert browser.texts(".timeline span") == ["Build 1: fail", "Build 2: fail", "Build 3: pass"]
    assert f"afid pull {site.plain} -o" in browser.texts("#reproduce")[0]
    assert "verified by lab on debian 12" in browser.texts("#reproductions li")[0]
    assert browser.texts("#reproductions time")[0].endswith(" UTC")
    for path in browser.each(".downloads a", "e.pathname"):
        assert site.anyone.get(path).status == 200


def test_the_charts_are_to_scale(browser, site):
    browser.open(site.url + "/stats")
    assert browser.texts(".totals b") == ["30", "3", "1"]
    assert browser.texts("#language a, #language span") == ["c++", "28", "c", "2"]
    many, few = browser.each("#language rect", "e.getBoundingClientRect().width")
    assert few / many == pytest.approx(2 / 28, abs=0.01)
    for facet in "lines", "builds", "time":
        assert browser.each(f"#{facet} rect", "e.getBoundingClientRect().height > 0") == [
            False, True, False, False, False, False, False]
    browser.follow("#kind li:last-child a")
    assert len(browser.texts(".summary")) == 1


def all_paths(site):
    return ["/", f"/faults/{site.hostile}", "/stats", "/sign-in", "/faults/none"]


def test_what_came_from_a_bundle_stays_text(browser, site):
    for path in all_paths(site) + ["/?q=%22%3E%3Cimg+src%3Dx%3E&language=%22%3E%3Cscript%3E"]:
        browser.open(site.url + path)
        assert browser.each("script, main img, [onerror]", "e.outerHTML") == []
    assert browser.each("[name=q], [name=language]", "e.value") == ['"><img src=x>', '"><script>']
    browser.open(f"{site.url}/faults/{site.hostile}")
    assert MARKUP in browser.value("document.title")
    assert browser.texts("#failure dt").count("Command") == 1, "of its two cases"
    for part in ("h1", ".facts", ".stack", "#failure pre", "#fix figcaption", "#fix table",
                 "#source table", "#inputs summary", "#inputs pre", "#reproductions b", "#notes",
                 "#origin", "#ranking"):
        assert MARKUP in browser.texts(part)[0], part
    assert browser.texts("#failure .test") == ["test_row", MARKUP]
    assert "\\x1b[31m\\u202e" in browser.texts("#failure pre")[0]
    browser.follow(".facts a[href*=project]")
    assert browser.each(".summary", "e.pathname") == [f"/faults/{site.hostile}"]
    asked = [each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")]
    assert asked and all(url.startswith((site.url + "/", "data:")) for url in asked)
    assert [each["entry"] for each in browser.seen("Log.entryAdded")
            if each["entry"]["level"] == "error" and "404" not in each["entry"]["text"]] == []


def test_the_pages_fit_a_phone_in_the_dark(browser, site):
    def brightness(of):
        colour, = browser.each("body", f"getComputedStyle(e).{of}.match(/\\d+/g)")
        return sum(map(int, colour)) / 3
    browser.open(site.url)
    assert brightness("color") < 60 < 200 < brightness("backgroundColor")
    browser.reset(width=360, height=740, scheme="dark")
    for path in all_paths(site):
        browser.open(site.url + path)
        assert browser.value("document.documentElement.scrollWidth") == 360, path
        assert brightness("backgroundColor") < 60 < 200 < brightness("color")


def test_signing_in_and_out(browser, local):
    server = local.serve()
    alice = server.client("alice")
    uid = alice.add(Draft())
    browser.open(f"{server.url}/faults/{uid}")
    assert "parse_row" not in browser.texts("body")[0]
    for token, shown in ("wrong", "not valid"), (alice.token + " ", "parse_row"):
        browser.type("[name=token]", token)
        browser.follow("main button")
        assert shown in browser.texts("main")[0]
    assert browser.value("[location.pathname, document.cookie]") == [f"/faults/{uid}", ""]
    cookie, = browser.call("Network.getCookies")["cookies"]
    session = {"Cookie": f"{cookie['name']}={cookie['value']}"}
    assert cookie["value"].encode() not in local.bytes_on_disk()
    assert server.anyone.ask("GET", f"{FAULTS}/{uid}/bundle", headers=session).status == 200
    assert server.anyone.ask("DELETE", f"{FAULTS}/{uid}", headers=session).status == 401
    browser.follow(".account button")
    assert browser.texts("h1") == ["Sign in"]
    assert server.anyone.ask("GET", "/", headers=session).status == 401


def test_a_session_leads_nowhere_else_and_ends_with_its_token(place):
    server = place.serve()
    form = "token=" + server.client("alice").token
    for target, reached in [("//elsewhere", "/"), ("/%5Celsewhere", "/"), ("/stats%0d%0aX:y", "/"),
                            ("/%3Fq%3Da%2520b", "/?q=a%20b")]:
        answer = server.anyone.ask("POST", f"/sign-in?then={target}", form)
        assert (answer.status, answer.headers["Location"]) == (303, reached)
    assert server.anyone.ask("POST", "/sign-in", form,
                             {"Sec-Fetch-Site": "cross-site"}).status == 403
    session = {"Cookie": answer.headers["Set-Cookie"].split(";")[0]}
    assert server.anyone.ask("GET", "/stats", headers=session).status == 200
    place.run("token", "revoke", "alice")
    assert server.anyone.ask("GET", "/stats", headers=session).status == 401
