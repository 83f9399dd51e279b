"""What the browser tests share."""

MARKUP = '<img src=x onerror="alert(1)"> & co'
COMPILING_MS = 300_000  # on a new install and a busy machine


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def go(page, name):
    page.get_by_role("link", name=name).click()
