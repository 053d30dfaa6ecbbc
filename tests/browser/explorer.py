"""Drives the explorer with the mouse, and reads what it has drawn."""

import base64
import re
from urllib.parse import urlencode

from playwright.sync_api import Locator, Page, expect

REVENUE = "retail.gold.customer_revenue"
ORDERS = "retail.silver.orders"
TOP_CUSTOMERS = "retail.reporting.top_customers"

CANVAS, SURFACE = (246, 248, 251), (255, 255, 255)
ACCENT, ACCENT_SOFT = (36, 88, 230), (228, 236, 255)

READ_PIXELS = """async ([encoded, points]) => {
  const bytes = Uint8Array.from(atob(encoded), (sign) => sign.charCodeAt(0));
  const image = await createImageBitmap(new Blob([bytes]));
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
  context.drawImage(image, 0, 0);
  const read = ([x, y]) => context.getImageData(x * image.width, y * image.height, 1, 1).data;
  return points.map((point) => [...read(point)].slice(0, 3));
}"""


def is_blue(colour):
    """Of a column arrow, and not of the canvas or an entity edge."""
    return colour[2] - colour[0] > 45


def middle(locator: Locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class Explorer:
    def __init__(self, page: Page, anchor=None, *, unfold=True, **query):
        """With `unfold`, it shows the full depths even if the first view had to fold them."""
        self.page = page
        self.stage = page.get_by_role("application", name="Lineage diagram")
        self.drawer = page.get_by_role("complementary", name="Details")
        self.legend = page.get_by_role("list", name="Legend")
        self.column_bar = page.get_by_role("region", name="Column lineage")
        self.heading = page.get_by_role("heading", level=1)
        if anchor:
            page.goto(f"/lineage?{urlencode({'anchor': anchor, **query})}")
        self.settle()
        if unfold:
            self.unfold()

    def unfold(self):
        if self.page.get_by_role("button", name="Unfold", exact=True).count():
            self.press("Unfold")

    def settle(self):
        """Waits until answers have come, the camera is at rest and the picture is painted."""
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        self.page.wait_for_function(
            "() => document.querySelector('.stage')?.getAttribute('aria-busy') === 'false'"
        )

    def node(self, name) -> Locator:
        """The header of a card, or a pill."""
        return self.stage.get_by_title(name, exact=True).and_(
            self.stage.locator("li > :first-child")
        )

    def part(self, name, label) -> Locator:
        """A column, a button or the search field of a card."""
        return self.node(name).locator("..").get_by_label(label, exact=True)

    def names(self, shape="card"):
        self.settle()
        return set(self.stage.locator(f".hotspot-{shape}").evaluate_all("x => x.map(n => n.title)"))

    def columns(self, name=None, pressed=False):
        """Those of one card, or else of all, as `table.column`."""
        self.settle()
        within = self.node(name).locator("..") if name else self.stage
        rows = within.locator(".hotspot-column" + ("[aria-pressed=true]" if pressed else ""))
        pairs = rows.evaluate_all("x => x.map(n => [n.parentNode.firstChild.title, n.ariaLabel])")
        return [c if name else f"{table.rpartition('.')[2]}.{c}" for table, c in pairs]

    def path(self):
        return set(self.columns(pressed=True))

    def click(self, target: Locator, **options):
        self.settle()
        self.bring_into_sight(target)
        target.click(**options)
        self.settle()

    def bring_into_sight(self, target: Locator):
        """The first view keeps its text readable, and so may leave cards off the screen."""
        if "hotspot" not in (target.get_attribute("class") or ""):
            return
        while not self.is_in_sight(target):
            ways = (a - b for a, b in zip(middle(self.stage), middle(target), strict=True))
            self.drag(*(max(-300, min(way, 300)) for way in ways))

    def press(self, name, role="button"):
        self.click(self.page.get_by_role(role, name=name, exact=True))

    def expand(self, *names):
        for name in names:
            self.click(self.part(name, "Show columns"))
            expect(self.part(name, "Hide columns")).to_be_attached()

    def trace(self, name, column, *, unfold=True):
        self.click(self.part(name, column), click_count=2)
        expect(self.column_bar).to_contain_text("Tracing")
        self.settle()
        if unfold and self.column_bar.get_by_role("button", name="Unfold").count():
            self.unfold()

    def show_rest(self, name):
        """The columns of a card that a trace has cut down."""
        self.click(self.part(name, re.compile(r"\d+ more columns?")))

    def show_details(self, name):
        self.click(self.node(name), click_count=2)
        expect(self.drawer).to_be_visible()
        self.settle()

    def set_anchor(self, name):
        self.click(self.node(name), button="right")
        self.page.get_by_role("menuitem", name="Set as anchor").click()
        expect(self.heading).to_have_attribute("title", name)
        self.settle()
        self.unfold()

    def act(self, label):
        self.page.get_by_role("button", name="Actions", exact=True).click()
        self.page.get_by_role("menuitem", name=label).click()

    def export(self, label):
        with self.page.expect_download() as download:
            self.act(label)
        return download.value

    def untick(self, facet, option):
        self.page.get_by_role("group", name="Filters").get_by_role("button", name=facet).click()
        self.page.get_by_role("checkbox", name=option, exact=True).uncheck()
        self.page.keyboard.press("Escape")
        self.settle()

    def drag(self, right, down):
        box = self.stage.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] * 0.2
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + right, y + down, steps=4)
        self.page.mouse.up()
        self.settle()

    def fact(self, label) -> Locator:
        return self.drawer.locator(f"dt:text-is('{label}') + dd")

    def is_in_sight(self, target: Locator):
        stage, (x, y) = self.stage.bounding_box(), middle(target)
        return 0 < x - stage["x"] < stage["width"] and 0 < y - stage["y"] < stage["height"]

    def is_centred(self, target: Locator):
        self.settle()
        return all(abs(a - b) < 2 for a, b in zip(middle(target), middle(self.stage), strict=True))

    def pixels(self, png: bytes, shares):
        """The colours at points that are given as shares of the image's width and height."""
        found = self.page.evaluate(READ_PIXELS, [base64.b64encode(png).decode(), shares])
        return [tuple(colour) for colour in found]

    def colours(self, points, png=None):
        """At points of the page, on screen or in an export of what is on screen."""
        self.settle()
        box = self.stage.bounding_box()
        shares = [
            [(x - box["x"]) / box["width"], (y - box["y"]) / box["height"]] for x, y in points
        ]
        return self.pixels(png or self.page.screenshot(clip=box), shares)

    def has_arrow_from(self, row: Locator):
        self.settle()
        box = row.bounding_box()
        x, y = box["x"] + box["width"] + 5, box["y"] + box["height"] / 2
        around = [(x + dx, y + dy) for dx in range(5) for dy in range(-9, 10)]
        return any(map(is_blue, self.colours(around)))
