import { expect, MARKUP, test } from "./support/studio";

const RED = [255, 0, 0] as const;

test("one's own program is explored in every panel", async ({ studio, page }) => {
  await studio.open("garden.reel");

  await test.step("a trail is the same from either direction, and has a gap for an absence", async () => {
    await expect.poll(() => studio.find(0, 255, 255)).not.toBeNull();
    const places = [];
    for (const tick of [90, 100, 121, 130, 140]) {
      await studio.goTo(tick);
      places.push(await studio.find(...RED));
    }
    const forwards = await studio.picture();
    await studio.goTo(290);
    await studio.picture();
    await studio.goTo(140);
    expect(await studio.picture()).toBe(forwards);

    const inkAt = (x: number) =>
      studio.map
        .locator("canvas")
        .evaluate(
          (canvas: HTMLCanvasElement, at) =>
            canvas.getContext("2d").getImageData(at.x, at.y, 1, 1).data[3],
          { x, y: places[0].y },
        );
    const [before, gap, after] = [places[0].x, (places[1].x + places[2].x) / 2, places[3].x - 20];
    expect(await inkAt(gap)).toBe(0);
    expect(await inkAt(before)).toBeGreaterThan(0);
    expect(await inkAt(after)).toBeGreaterThan(await inkAt(before));
  });

  await test.step("the map draws sprites, selects, pans, zooms and follows", async () => {
    await studio.rewind();
    const canvas = studio.map.locator("canvas");
    await expect.poll(() => studio.find(0, 255, 255)).not.toBeNull(); // tiles from a sprite sheet
    await expect(studio.region("Actors").getByRole("button")).toHaveText([
      /^Sam \(1\)/,
      /^Sam \(2\)/,
      /^<img/,
    ]);

    await canvas.click({ position: await studio.find(255, 0, 255) });
    await expect(studio.snapshot.getByRole("heading")).toHaveText("Pot at 5, 1");
    await studio.goTo(64);
    const fitted = await studio.find(...RED);
    await canvas.click({ position: fitted });
    await expect(studio.snapshot.getByRole("heading")).toHaveText("Sam (1) at 4, 2");

    await canvas.dragTo(canvas, {
      sourcePosition: { x: 20, y: 20 },
      targetPosition: { x: 120, y: 50 },
    });
    const panned = await studio.find(...RED);
    expect([panned.x - fitted.x, panned.y - fitted.y].map(Math.round)).toEqual([100, 30]);
    await canvas.hover({ position: panned });
    await page.mouse.wheel(0, -300);
    await expect
      .poll(async () => (await studio.find(...RED)).area)
      .toBeGreaterThan(fitted.area * 3);
    await studio.button("Fit").click();
    expect((await studio.find(...RED)).x).toBeCloseTo(fitted.x, 0);

    await page.getByLabel("Follow").selectOption({ label: "Sam (1)" });
    await studio.goTo(110);
    await expect(studio.map).toContainText("Sam (1) is not on the map");
    expect(await studio.find(...RED)).toBeNull();
    await studio.goTo(220);
    await expect(page.getByLabel("Place", { exact: true })).toHaveValue("shed");
    expect(await studio.find(...RED)).not.toBeNull();
    await page.getByLabel("Place", { exact: true }).selectOption("lawn");
    await expect(page.getByLabel("Follow")).toHaveValue("");
    expect(await studio.find(...RED)).toBeNull();
  });

  await test.step("the snapshot marks changes, searches, unfolds and inspects", async () => {
    await studio.rewind();
    await studio.goTo(64);
    await expect(studio.field("sam.x")).toHaveText("x 4.0 was 3.953125");
    await expect(studio.field("rows")).not.toHaveAttribute("data-change");
    await studio.field("rows").click();
    await expect(studio.field("rows[3]")).toHaveText("3 3");
    await page.getByLabel("Search the state").fill("rows[24");
    await expect(studio.snapshot.getByRole("listitem")).toHaveCount(11);
    await page.getByLabel("Search the state").fill("nowhere");
    await expect(studio.snapshot).toContainText("No field matches");
    await page.getByLabel("Search the state").fill("");

    await studio.region("Actors").getByRole("button", { name: "Sam (2)" }).click();
    await expect(studio.snapshot.getByRole("row", { name: /^id/ })).toHaveText("id2");
    await expect(studio.snapshot.getByRole("row", { name: /motto/ })).toContainText(MARKUP);
    await expect(studio.snapshot.getByRole("img", { name: "Active: dig" })).toContainText("tired");
    await expect(studio.snapshot.getByRole("img", { name: /busy ends at 4/ })).toBeAttached();
    await studio.expectAccessible();
  });

  await test.step("a pinned field is never run, and Last changed finds the tick that wrote it", async () => {
    await studio.rewind();
    await studio.goTo(250);
    await expect(studio.snapshot).toContainText("State at tick 250");
    await studio.button(/^Pin heard\W.*img/).click();
    await studio.button(/^Last changed: heard\W.*img/).click();
    await expect(studio.slider).toHaveValue("21");
    await expect(studio.snapshot).toContainText("changed at tick 21");
    await studio.button(/^Last changed: heard\W.*img/).click();
    await expect(studio.slider).toHaveValue("11");
    await studio.button("Last changed: rows").first().click();
    await expect(studio.snapshot).toContainText("It has no earlier change");

    await studio.tab("Watches");
    await expect(studio.region("Watches")).toContainText("<b>bold</b>");
    await expect(studio.region("Watches").locator(".watch-value")).toHaveText("ok");
    await expect(
      (await studio.watch("next(iter(state.heard))")).locator(".watch-value"),
    ).toHaveText(MARKUP);
    expect(await page.evaluate(() => window.hacked)).toBeUndefined();
  });

  await test.step("the transcript follows the playhead", async () => {
    await studio.rewind();
    await page.setViewportSize({ width: 1360, height: 560 });
    await studio.tab("Jobs");
    const current = page.locator("article[aria-current=true]");
    await expect(current).toHaveCount(0);
    await studio.goTo(20);
    await expect(current).toContainText("no line");
    await expect(current.getByText("failed")).toBeInViewport();
    await studio.goTo(19);
    await expect(current).toContainText("You are a gardener");
    await page.setViewportSize({ width: 1360, height: 860 });
  });

  await test.step("moments and jobs lead to their tick and actor, and markup stays text", async () => {
    await studio.rewind();
    await page.getByLabel("Search moments").fill("sam rake");
    await expect(studio.moments.getByRole("listitem")).toHaveCount(1);
    await studio.button("Next moment").click();
    await expect(studio.slider).toHaveValue("250");
    await expect(page.getByLabel("Follow")).toHaveValue("1");
    await expect(page.getByLabel("Place", { exact: true })).toHaveValue("shed");
    await expect(studio.moments.locator(".whole-moment")).toHaveText(`A rake ${MARKUP}`);
    await page.getByLabel("Search moments").fill("");
    await studio.button("Previous moment").click();
    await expect(studio.slider).toHaveValue("30");

    await studio.tab("Jobs");
    const jobs = page.getByRole("article");
    await expect(jobs).toHaveText([/Sam \(2\).*failed.*ConnectionError: no line/]);
    await page.getByLabel("Asked by").selectOption({ label: "Sam (1)" });
    await expect(jobs).toHaveText([
      /Request at tick 10.*Result at tick 11 · 1 tick · took.*I see roses/s,
    ]);
    await expect(jobs).toContainText(MARKUP);
    await expect(jobs).not.toContainText("Fin.");
    await jobs.getByRole("button", { name: "Show all" }).click();
    await expect(jobs).toContainText("Fin.");
    await jobs.getByRole("button", { name: "tick 11" }).click();
    await expect(studio.slider).toHaveValue("11");

    await expect(studio.timeline.getByRole("listitem").last()).toHaveText(`Sam (1) · ${MARKUP}`);
    await expect(page.locator("main img, main b")).toHaveCount(0);
    await studio.expectAccessible();
  });

  await test.step("panels resize by pointer and by key", async () => {
    const before = await studio.map.boundingBox();
    const edge = await page.getByRole("separator", { name: "left panel" }).boundingBox();
    await page.mouse.move(edge.x, edge.y + 100);
    await page.mouse.down();
    await page.mouse.move(edge.x + 60, edge.y + 100);
    await page.mouse.up();
    await page.getByRole("separator", { name: "lanes" }).press("ArrowUp");
    await expect
      .poll(() => studio.map.boundingBox())
      .toMatchObject({ width: before.width - 60, height: before.height - 16 });
  });
});
