"""The pages, in a real browser."""

import contextlib
import sqlite3

import pytest
from browser import Browser
from bundles import BUGGY, FOLDER, NEW_LINE, OLD_LINE, Draft
from harness import FAULTS, Place, until

# One browser serves all of them.
pytestmark = pytest.mark.xdist_group("browser")

MARKUP = "<img src=x onerror=alert(1)>\"'&amp;{{uid}}<script>alert(2)<!--"
LONG = "w" * 200
# The words that would fit on a line, and yet lie on two. MARKUP is one long word, and is left out.
BROKEN_WORDS = r"""{
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
    for (let text; text = texts.nextNode();)
        for (const word of text.data.matchAll(/\b\w{2,24}\b/g)) {
            const range = new Range();
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            const lines = new Set([...range.getClientRects()].map(box => box.top));
            if (lines.size > 1 && !text.data.includes("<"))
                broken.push(word[0]);
        }
    broken
}"""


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
    chromium.call("Network.clearBrowserCookies")
    return chromium


def absent(name):
    return {"path": f"{FOLDER}/{name}", "type": "absent", "use": "read"}


def hostile_draft():
    draft = Draft(MARKUP + LONG, MARKUP, "exception", file=MARKUP + ".c",
                  source=f"/* </td>{MARKUP}{LONG} */\n{BUGGY}", new_line=f"</table>{MARKUP}",
                  errors=f"</pre>{MARKUP}\x1b[31m\u202e{LONG}", data=f"</pre>{MARKUP}".encode())
    draft.manifest["failure"].update(title=MARKUP, detail=MARKUP, output=MARKUP,
                                     tests=["test_row", MARKUP])
    draft.manifest.update(evidence=MARKUP, notes=[MARKUP + LONG],
                          licence=MARKUP, anonymized=True, ranking={
        "method": "coverage", "revision": MARKUP, "failing": 2, "passing": 1, "suspects": [
            {"file": MARKUP + ".c", "line": line, "score": 816, "changed": True}
            for line in (1, -1, 1 << 40)] + [{"file": "../absent", "line": 1}]})
    draft.members["LICENSE"] = MARKUP.encode()
    draft.suite["cases"].append(draft.specimen("prices.csv", draft.data))
    for specimen in draft.suite["cases"] + draft.suite["guards"]:
        specimen["run"]["argv"].append("<script>" + LONG)
        specimen["run"]["inputs"][0]["path"] += MARKUP
        specimen["run"]["inputs"].append(absent(MARKUP.replace("/", "") + LONG))
        specimen["run"]["variables"] = [f"A={MARKUP}{LONG}"]
        specimen["run"]["failure"]["tests"] = [MARKUP]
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
    browser.follow("[rel=prev]")
    assert browser.texts(".summary")[0] == "SIGSEGV in filler27 (table.c:8)"
    assert browser.texts("#total, [rel=prev]") == ["28 faults · Clear the search"]
    browser.type("[name=q]", "nothing")
    browser.follow(".search button")
    assert "No fault matches" in browser.texts("main")[0]
    browser.back()
    until(lambda: browser.each("[name=q]", "e.value") == ["sigsegv"])
    assert len(browser.texts(".summary")) == 25


def test_counts_and_links_follow_the_other_filters(browser, server):
    alice = server.client("alice")
    uids = [alice.add(Draft(f"f{i}", *traits)) for i, traits in enumerate([
        ("jsonlib", "hang", "c"), ("jsonlib", "hang", "java"), ("jsonlib", "signal", "c"),
        ("FastJSON", "signal", "c"), ("table", "signal", "c")])]
    foreign = server.client("bob").add(Draft("his", "json-of-bob"))
    browser.open(server.url + "/sign-in")
    browser.type("[name=token]", alice.token)
    browser.follow("main button")

    def listed():
        return [uids.index(path[8:]) for path in browser.each(".summary", "e.pathname")]

    def menus():
        return [text for text in browser.texts("option") if text != "Any"]
    assert browser.texts("#total") == ["5 faults"]
    browser.open(server.url + "/?kind=hang&limit=1")
    assert browser.texts("#total")[0].startswith("2 faults")
    assert menus() == ["signal (3)", "hang (2)", "c (1)", "java (1)"]
    browser.follow(".faults [href*=java]")
    assert (listed(), menus()) == ([1], ["signal (0)", "hang (1)", "c (1)", "java (1)"])
    browser.open(server.url + "/?project=JSON&language=c")
    assert browser.texts("#projects a") == ["jsonlib", "FastJSON"]
    browser.follow("#projects a")
    assert listed() == [2, 0] and browser.texts("#total")[0].startswith("2 faults")
    browser.open(server.url + "/?project=fastj")
    assert (listed(), browser.each("[name=project]", "e.value")) == ([3], ["FastJSON"])
    browser.open(server.url + "/?limit=2")
    for link, rows in ("next", [2, 1]), ("next", [0]), ("prev", [2, 1]), ("prev", [4, 3]):
        browser.follow(f"[rel={link}]")
        assert listed() == rows
    browser.open(f"{server.url}/?q={uids[1][:8]}")
    assert listed() == [1] and browser.texts("#total")[0].startswith("1 fault ")
    for text in uids[1][:6], uids[1][:12].upper(), f"jsonlib__{uids[1][:16]}":
        assert alice.uids(q=text) == [uids[1]]
    assert alice.uids(q=uids[1][:12], kind="signal") == alice.uids(q=foreign[:12]) == []


def test_a_search_stops_counting_and_says_so(browser, local):
    server = local.serve("--public")
    server.client("alice").add(Draft())
    with contextlib.closing(sqlite3.connect(local.data / "catalog.db")) as database:
        copying = "UPDATE copy SET id = id + 1, uid = id; INSERT INTO faults SELECT * FROM copy;"
        database.executescript(f"""
            BEGIN; CREATE TEMP TABLE copy AS SELECT * FROM faults; {copying * 600}
            INSERT INTO details SELECT id, terms, '', '' FROM faults, details WHERE id > 1;
            UPDATE tallies SET total = total * 601; COMMIT""")
    for query, total, options in [
            ("q=row", "More than 500 faults", ["signal", "c"]),
            ("kind=signal", "601 faults", ["signal (601)", "c"])]:
        browser.open(f"{server.url}/?{query}")
        assert browser.texts("#total") == [total + " · Clear the search"]
        assert browser.texts("option:last-child") == options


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
    assert browser.texts("#cases pre") == ["apples,3\npears\n", "3\n"]
    assert browser.texts("#guards pre") == ["plums,4\n", "3\n"]
    assert browser.texts(".cut") == []
    assert browser.texts(".timeline span") == ["Build 1: fail", "Build 2: fail", "Build 3: pass"]
    name = site.plain[:12]
    assert browser.texts(".commands span") == [
        f"export AFID_SERVER={site.url}", f"afid pull {site.plain} -o {name}.tar.zst",
        f"afid verify {name}.tar.zst", f"afid checkout {name}.tar.zst --buggy {name}",
        f"afid try {name}.tar.zst --tree {name}"]
    assert "meant to fail" in browser.each("#try", "e.previousElementSibling.innerText")[0]
    assert "verified by lab on debian 12" in browser.texts("#reproductions li")[0]
    assert browser.texts("#reproductions time")[0].endswith(" UTC")
    for path in browser.each(".downloads a", "e.pathname"):
        assert site.anyone.get(path).status == 200
    browser.follow(".downloads [href$=patch]", "Page.downloadWillBegin")
    assert browser.seen("Page.downloadWillBegin")[0]["suggestedFilename"] == site.plain + ".patch"


def show(browser, local, draft):
    server = local.serve("--public")
    browser.open(f"{server.url}/faults/{server.client('alice').add(draft)}")


def test_the_page_shows_the_trigger_the_tests_and_the_evidence(browser, local):
    draft = Draft(kind="output")
    draft.manifest.update(evidence="8 similar inputs give the same output", hunks=3)
    draft.manifest["failure"].update(frames=[], status=0)
    case, guard = draft.suite["cases"][0]["run"], draft.suite["guards"][0]["run"]
    case.update(variables=["MODE=a b"], inputs=[absent("table.conf")], expected=draft.blob(b"7\n"))
    guard.update(argv=case["argv"], inputs=[])
    guard["failure"]["tests"] = ["test_a", "test_b"]
    show(browser, local, draft)
    assert browser.texts("#failure .variable, #failure .absent") == ["MODE=a b", "table.conf"]
    assert browser.texts("#cases pre") == ["MODE=a b\n", "table.conf\n", "7\n", "3\n"]
    assert browser.texts("#source .frame > *") == ["8", OLD_LINE]
    assert browser.texts(".run b") == ["✗ Case 1 fails before the fix",
                                       "✓ Guard 1 passes before and after the fix"]
    assert browser.texts("#guards .tests pre") == ["test_a\ntest_b\n"]
    assert ["no input" in text for text in browser.texts(".run")] == [False, True]
    assert browser.texts("#evidence li")[2:] == [
        "afid told the developer: 8 similar inputs give the same output",
        "Hunks of the developer's edit that the fix needs: 1 of 3"]


def test_the_page_tells_what_it_cuts(browser, local):
    draft = Draft(data=b"row\n" * 2500, builds=110)
    draft.manifest["failure"]["frames"] *= 22
    draft.suite["cases"] += [draft.specimen(f"{i}.csv", b"%d" % i) for i in range(2, 8)]
    draft.suite["guards"][0]["run"]["failure"]["tests"] = [f"t{i}" for i in range(2003)]
    show(browser, local, draft)
    assert browser.texts(".cut") == [
        "The bundle has 2 more frames.", "This is the start. The bundle has all 9.8 KB.",
        "The bundle names 3 more tests.", "The bundle has 11 more builds after the first."]
    assert browser.texts("#cases .input pre")[1:] == list("234567")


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
        assert browser.each("script:not([src='/search.js']), main img, [onerror]",
                            "e.outerHTML") == []
    assert browser.each("[name=q], [name=language]", "e.value") == ['"><img src=x>', '"><script>']
    browser.open(f"{site.url}/faults/{site.hostile}")
    assert MARKUP in browser.value("document.title")
    assert browser.texts("#failure dt").count("Command") == 1, "of its two cases"
    for part in ("h1", ".facts", ".stack", "#failure pre", "#fix figcaption", "#fix table",
                 "#source table", ".input summary", ".input pre", "#reproductions b", "#notes",
                 "#origin", "#ranking", "#evidence", ".variable", ".variables", "#cases .tests"):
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
    browser.reset(width=320, height=640, scheme="dark")
    for path in all_paths(site) + [f"/faults/{site.plain}"]:
        browser.open(site.url + path)
        assert browser.value("document.documentElement.scrollWidth") == 320, path
        assert brightness("backgroundColor") < 60 < 200 < brightness("color")
        assert browser.value(BROKEN_WORDS) == [], path


def test_the_keyboard_shows_where_it_is(browser, site):
    browser.open(site.url + "/sign-in")
    browser.each("[name=token]", "e.focus()")
    browser.press_tab()
    (colour, fill, width, offset), = browser.each(
        "button:focus", "(s => [s.outlineColor, s.backgroundColor, s.outlineWidth,"
        " s.outlineOffset])(getComputedStyle(e))")
    assert colour != fill and (width, offset) == ("3px", "2px")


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


def test_a_download_after_the_sign_in_has_ended_leads_to_the_form(browser, local):
    server = local.serve()
    uid = server.client("alice").add(Draft())
    browser.open(f"{server.url}/faults/{uid}")
    for name, link in ("first", "bundle"), ("second", "patch"):
        browser.type("[name=token]", server.client(name, "reader").token)
        browser.follow("main button")
        local.run("token", "revoke", name)
        browser.follow(f".downloads [href$={link}]")
        assert "sign-in has expired" in browser.texts("[role=alert]")[0]
    library = {"Accept": "text/html, image/gif, */*"}
    assert server.anyone.ask("GET", f"{FAULTS}/{uid}", headers=library).refuses(401)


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
