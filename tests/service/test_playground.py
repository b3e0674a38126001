"""The playground and /docs, in a real browser."""

import json
import os
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.servers import running_server
from tests.support import FIXTURES

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
KEY = "open-sesame"
SENTENCE, TAGS = "The dog chased the cat.", "DT NN VBD DT NN ."
PASSIVE, PASSIVE_TAGS = "The cat was chased by the dog.", "DT NN VBD VBN IN DT NN ."

pytestmark = pytest.mark.skipif(
    BROWSER is None, reason="needs chromium, chromium-browser or google-chrome on PATH"
)
expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=OFFLINE_FLAGS)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Beside English, `tiny` lacks a realizer, and `encoder` a SAVAE as well."""
    models = tmp_path_factory.mktemp("models")
    for name in ("tiny", "encoder"):
        shutil.copytree(FIXTURES / "format-2" / name, models / name)
    with running_server("--models", str(models)) as server:
        yield server


@pytest.fixture
def visit(browser):
    """Opens a page, which must stay on its server and log only the refusals that are expected."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, faults = context.new_page(), []

    def visit(server, path="/", refusals=()):
        def note_message(message):
            is_expected = any(f"status of {status}" in message.text for status in refusals)
            if message.type == "error" and not is_expected:
                faults.append(message.text)

        def note_request(request):
            if not request.url.startswith((f"{server.url}/", "data:")):
                faults.append(request.url)

        page.on("console", note_message)
        page.on("request", note_request)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(server.url + path)
        return page

    yield visit
    context.close()
    assert faults == []


def field(page, name):
    return page.get_by_role("textbox", name=name)


def choose(page, name, option):
    page.get_by_role("combobox", name=name).select_option(option)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def tree(page):
    return page.get_by_role("img", name="Dependency tree")


def parse(page, text):
    field(page, "Sentence").fill(text)
    press(page, "Parse")
    expect(tree(page).first).to_contain_text(re.search(r"\w{3,}", text)[0])
    expect(page.locator("[aria-busy]")).to_have_count(0)


def transform(page):
    page.get_by_role("radio", name="Transform").check()
    press(page, "Rewrite")
    return page.locator("#rewrite-output")


def copied_command(page, output, name="Copy as curl"):
    press(output, name)
    expect(output.get_by_text("Copied.")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def result_in_shell(command, **variables):
    environment = {**os.environ, "no_proxy": "*", **variables}
    done = subprocess.run(["sh", "-c", command], env=environment, capture_output=True, check=True)
    return json.loads(done.stdout)["results"][0]


def test_a_sentence_is_parsed_and_rewritten_to_edited_tags(visit, server):
    page = visit(server, refusals=[422])
    field(page, "Sentence").fill(SENTENCE)
    expect(field(page, "Target tags")).to_have_value(TAGS)
    expect(tree(page)).to_contain_text("nsubj")
    page.get_by_text("Words, lemmas").click()
    expect(page.get_by_role("row", name="3 chased chase VERB VBD 0 root")).to_be_visible()

    field(page, "Target tags").fill(PASSIVE_TAGS)
    press(page, "Rewrite")
    best = page.locator("#rewrite-output li").first
    expect(best.locator(".sentence")).to_have_text(PASSIVE)
    expect(best.locator(".badge")).to_have_text("✓ Verified")
    expect(best.locator("ins")).to_have_text(["cat was", "by", "dog"])
    expect(best.locator("del")).to_have_text(["dog", "cat"])

    field(page, "Target tags").fill("DT NN")
    expect(page.locator("#tag-meaning")).to_contain_text("noun")
    page.get_by_text("All tags").click()
    press(page, "Insert VBD")
    expect(field(page, "Target tags")).to_have_value("DT NN VBD")
    press(page, "Rewrite")
    expect(best.locator(".badge")).to_have_text("✕ Unverified")
    expect(best).to_contain_text("Dropped: ")
    expect(page.locator("#rewrite-output .warning")).to_contain_text("no candidate is verified")

    field(page, "Target tags").fill("DT NOPE")
    press(page, "Rewrite")
    expect(page.get_by_role("alert")).to_contain_text("unknown tag 'NOPE' at position 2")


def test_a_passage_is_transformed_and_a_sentence_varied(visit, server):
    page = visit(server)
    parse(page, f"She slept 😴😴. {SENTENCE}")
    output = transform(page)
    expect(output.locator(".original")).to_have_text(["She slept 😴😴.", SENTENCE])
    expect(output.locator(".sentence").last).to_have_text(PASSIVE)
    expect(output.locator(".badge")).to_have_text(["✕ Unverified", "✓ Verified"])

    parse(page, SENTENCE)
    expect(output).to_be_empty()
    page.get_by_role("radio", name="Other structures").check()
    press(page, "Rewrite")
    expect(output).to_contain_text(PASSIVE)


def test_the_latents_are_interpolated_and_sampled(visit, server):
    page = visit(server)
    parse(page, "She bought a new car.")
    field(page, "Destination").fill("Is it good?")
    press(page, "Interpolate")
    step = page.locator("#interpolate-output .sentence")
    expect(step).to_have_text("She bought a new car.")
    page.get_by_role("slider").press("End")
    expect(step).to_contain_text("?")

    choose(page, "Latent to sample", "syntax")
    press(page, "Sample")
    output = page.locator("#sample-output")
    command = copied_command(page, output)
    assert '"sample":"syntax"' in command
    repeated = [candidate["text"] for candidate in result_in_shell(command)["candidates"]]
    expect(output.locator(".sentence")).to_have_text(repeated)


def test_the_keyboard_is_enough(visit, server):
    page = visit(server)
    expect(tree(page)).to_be_visible()

    def tab_to(target):
        for _ in range(20):
            page.keyboard.press("Tab")
            if target.evaluate("node => node === document.activeElement"):
                break
        expect(target).to_be_focused()

    tab_to(field(page, "Sentence"))
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type(f"{SENTENCE}\n")
    expect(field(page, "Target tags")).to_have_value(TAGS)
    tab_to(page.get_by_role("radio", name="To tags"))
    page.keyboard.press("ArrowRight")
    tab_to(page.get_by_role("button", name="Rewrite"))
    page.keyboard.press("Enter")
    output = page.locator("#rewrite-output")
    expect(output).to_contain_text(PASSIVE)
    tab_to(output.get_by_role("button", name="Copy as curl"))
    page.keyboard.press("Space")
    expect(output).to_contain_text("Copied.")


def test_a_phone_never_scrolls_sideways(visit, server):
    page = visit(server)
    page.set_viewport_size({"width": 320, "height": 700})
    parse(page, f"The old dog chased the {'very' * 20} small cat through the garden.")
    page.get_by_text("Words, lemmas").click()
    page.get_by_text("All tags").click()
    press(page, "Rewrite")
    press(page.locator("#rewrite-output"), "Copy as curl")
    assert tree(page).bounding_box()["width"] > 320
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_markup_stays_text_on_the_page_and_in_the_shell(visit, server):
    text = """Tom's <img src=x> <b>dog</b> ate "$HOME" `id` & 100% \\n é!"""
    page = visit(server)
    parse(page, text)
    output = transform(page)
    expect(output).to_contain_text("<img src=x>")
    expect(page.locator("main img, main b")).to_have_count(0)
    command = copied_command(page, page.locator("#parse-output"), "Copy words as curl")
    assert "Authorization" not in command
    assert result_in_shell(command)["text"] == text


def test_a_command_is_copied_without_the_clipboard_api(visit, server):
    page = visit(server)
    page.evaluate("""() => {
        window.realClipboard = navigator.clipboard;
        Object.defineProperty(navigator, "clipboard", {value: undefined});
    }""")
    press(page, "Copy tree as curl")
    expect(page.get_by_text("Copied.")).to_be_visible()
    (svg,) = result_in_shell(page.evaluate("realClipboard.readText()"))["svg"]
    assert svg.startswith("<svg")


def test_a_late_reply_does_not_replace_a_newer_one(visit, server):
    page = visit(server)
    expect(tree(page)).to_be_visible()
    held = []
    page.route("**/parse", lambda route: held.append(route), times=1)
    with page.expect_request("**/parse"):
        field(page, "Sentence").fill("Birds sing.")
    with page.expect_event("requestfailed") as dropped:
        parse(page, SENTENCE)
    assert "Birds" in dropped.value.post_data
    held[0].continue_()
    expect(field(page, "Target tags")).to_have_value(TAGS)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_full_queue_can_be_tried_again(visit, server):
    page = visit(server, refusals=[429])
    busy = {"status": 429, "detail": "the queue is full"}
    page.route("**/generate", lambda route: route.fulfill(status=429, json=busy), times=1)
    output = transform(page)
    expect(page.get_by_role("alert")).to_contain_text("the queue is full")
    press(page, "Try again")
    expect(output.locator(".badge")).to_be_visible()


def test_a_model_offers_only_what_its_bundle_has(visit, server):
    page = visit(server)
    choose(page, "Model", "tiny")
    expect(page.get_by_role("radio", name="Transform")).to_be_disabled()
    with page.expect_response("**/generate") as reply:
        press(page, "Rewrite")
    assert reply.value.json()["model"].startswith("tiny@")
    choose(page, "Model", "encoder")
    expect(page.get_by_text("no latents")).to_be_visible()
    expect(page.get_by_role("button", name=re.compile("Rewrite|Sample"))).to_have_count(0)
    choose(page, "Model", "en")
    expect(page.get_by_role("radio", name="Transform")).to_be_enabled()


def test_a_key_is_asked_for_and_kept_out_of_commands(visit):
    with running_server(SYNTAGMA_API_KEYS=KEY) as server:
        page = visit(server, refusals=[401])
        expect(page.get_by_label("API key")).to_be_focused()
        page.keyboard.type("wrong\n")
        expect(page.get_by_text("did not accept")).to_be_visible()
        page.keyboard.type(f"{KEY}\n")
        expect(tree(page)).to_be_visible()
        expect(page.get_by_role("combobox", name="Model")).to_be_hidden()

        page.reload()
        command = copied_command(page, transform(page))
        assert KEY not in command
        assert result_in_shell(command, SYNTAGMA_API_KEY=KEY)["candidates"]
        assert page.context.storage_state() == {"cookies": [], "origins": []}

        press(page, "Forget key")
        expect(page.get_by_label("API key")).to_be_visible()
        assert page.evaluate("sessionStorage.length") == 0


def test_both_pages_work_behind_a_prefix_that_the_server_does_not_know(visit, server):
    def proxy(route):
        path = route.request.url.removeprefix(server.url)
        if path.startswith("/nlp"):
            route.continue_(url=f"{server.url}/{path.removeprefix('/nlp').lstrip('/')}")
        else:
            route.fulfill(status=404)

    # Before the trailing slash is added, the browser may look for files outside the prefix.
    page = visit(server, "/health", refusals=[404])
    page.route("**/*", proxy)
    page.goto(f"{server.url}/nlp", wait_until="commit")
    assert f"{server.url}/nlp/generate" in copied_command(page, transform(page))

    page.get_by_role("link", name="API reference").click()
    page.get_by_text("Whether the process is alive").click()
    press(page, "Try it out")
    press(page, "Execute")
    expect(page.locator(".request-url")).to_contain_text(f"{server.url}/nlp/health")
    expect(page.locator(".live-responses-table")).to_contain_text('"ok"')


def test_the_reference_shows_the_schemas_and_not_the_pages(visit, server):
    page = visit(server, "/docs/")
    page.locator("[data-path='/parse']").click()
    expect(page.locator(".opblock-body")).to_contain_text("Dogs bark.")
    expect(page.locator(".errors-wrapper")).to_have_count(0)
    expect(page.locator("[data-path='/'], [data-path^='/docs']")).to_have_count(0)
