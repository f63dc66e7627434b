"""The console, worked with the mouse and the keys."""

from playwright.sync_api import expect

HOSTILE = "<img src=x onerror=alert(1)><b>&amp;"


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def follow(place, name):
    place.get_by_role("link", name=name, exact=True).click()


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def row(place, text):
    return place.get_by_role("row").filter(has_text=text)


def figure(place, name):
    return place.locator(f'dt:text-is("{name}") + dd')


def enter(place, fields):
    """Types into each labelled field in place of what it holds, or picks from its menu."""
    for label, text in fields.items():
        field = place.get_by_label(label, exact=True).and_(place.locator("input, select, textarea"))
        if field.evaluate("field => field.tagName") == "SELECT":
            field.select_option(label=text)
        else:
            field.click()
            field.press("ControlOrMeta+a")
            field.press_sequentially(str(text)) if text != "" else field.press("Delete")


def open_dialog(page, opener, fields=None, *, within=None):
    press(within or page, opener)
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(":focus")).to_be_attached()  # or it would take the focus while keys are typed
    enter(dialog, fields or {})
    return dialog


def confirm(dialog):
    """With the keys, since a list of suggestions may lie over the button."""
    dialog.locator("[type=submit]").press("Enter")


def change(page, opener, fields=None, *, within=None):
    dialog = open_dialog(page, opener, fields, within=within)
    confirm(dialog)
    expect(dialog).to_be_hidden()


def choose_files(page, *paths):
    with page.expect_file_chooser() as chooser:
        press(page, "Choose files")
    chooser.value.set_files(paths)


def drop(page, *paths):
    """As from a file manager: the browser itself reads the files and folders."""
    box = page.get_by_text("Drop ").bounding_box()
    drag = {
        "x": box["x"] + 20,
        "y": box["y"] + 20,
        "data": {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1},
    }
    browser = page.context.new_cdp_session(page)
    for event in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": event, **drag})


def forgive(console_errors, *statuses):
    """Chromium logs each refused request, which some tests provoke."""
    for status in statuses:
        assert any(f"status of {status}" in error for error in console_errors)
        console_errors[:] = [error for error in console_errors if f"status of {status}" not in error]
