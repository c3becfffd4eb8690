import { expect, type Studio, test } from "./support/studio";

async function playSample(studio: Studio) {
  const { page } = studio;
  await expect(page.getByText("Your file stays on this device")).toBeVisible();
  await studio.button("Courier town").click();
  await studio.expectVerdict("verified");
  await expect(studio.status).toContainText("1,800 ticks · no live calls");

  const atStart = await studio.picture();
  await studio.goTo(700);
  await expect(studio.snapshot).toContainText("State at tick 700");
  await expect(studio.field("bridge_open")).toHaveText("bridge_open False");
  expect(await studio.picture()).not.toBe(atStart);

  await studio.button("Play").click();
  await expect.poll(async () => Number(await studio.slider.inputValue())).toBeGreaterThan(710);
  await studio.button("Pause").click();
  await studio.goTo(0);
  expect(await studio.picture()).toBe(atStart);

  await studio.tab("Report");
  await expect(page.getByRole("tabpanel")).toContainText(
    /Replayed onPython 3\.\d+\.\d+ \(emscripten/,
  );
}

test("the sample verifies, plays and scrubs @firefox-only", async ({ studio, site }) => {
  await playSample(studio);
  expect(site.requests.filter(({ found }) => !found)).toEqual([]);
});

test("the sample is played, reported on and linked to", async ({ studio, page, site, context }) => {
  const asked: string[] = [];
  context.on("request", (request) => asked.push(request.url()));
  await page.reload();
  await studio.expectAccessible();
  await studio.expectWorkers(1); // Python starts before anything is chosen

  await test.step("it verifies, plays and scrubs", async () => {
    await playSample(studio);
    expect(site.requests.filter(({ found }) => !found)).toEqual([]);
  });

  await test.step("its report has equal hashes, and the page asks no other site", async () => {
    await studio.tab("Snapshot");
    const report = await studio.report();
    expect(report).toMatchObject({
      file: "courier.reel",
      verdict: "verified",
      program: { name: "courier", same_source: true },
      ticks_checked: 1800,
      executor_calls: 0,
      replayed_hash: report.recorded_hash,
    });
    expect(report.recorded_hash).toHaveLength(64);
    expect(report.jobs.length).toBeGreaterThan(20);
    expect(report.recorded_on).not.toContain("emscripten");

    await studio.region("Actors").getByRole("button", { name: "Ada" }).click();
    await studio.goTo(900);
    await expect(studio.snapshot.locator(".chart canvas")).toBeVisible();
    await studio.expectAccessible();
    await studio.expectWorkers(2); // the inspector, and the verifier for a next reel
    const { origin } = new URL(site.url);
    expect(asked.some((url) => url.endsWith(".wasm"))).toBe(true);
    expect(asked.filter((url) => new URL(url).origin !== origin)).toEqual([]);
  });

  await test.step("a link opens at its moment, and a link's expression is never run", async () => {
    await studio.rewind();
    await studio.goTo(700);
    await page.getByLabel("Place", { exact: true }).selectOption("town");
    await studio.region("Actors").getByRole("button", { name: "Ada" }).click();
    await expect(page).toHaveURL(/\?sample=courier#tick=700.*actor=ada/);
    const [link, picture] = [page.url(), await studio.picture()];

    await page.goto("about:blank");
    await page.goto(`${link}&watch=tick&expression=tick`);
    await studio.expectVerdict("verified");
    await expect(studio.slider).toHaveValue("700");
    await expect(studio.snapshot.getByRole("heading")).toContainText("Ada");
    await expect.poll(async () => (await studio.picture()) === picture).toBe(true);
    await studio.tab("Watches");
    await expect(studio.region("Watches").getByRole("listitem")).toHaveCount(0);

    const other = await context.newPage();
    await other.goto(`${site.url}?reel=${site.url.replace("127.0.0.1", "localhost")}a.reel`);
    await expect(other.getByRole("alert")).toContainText("it is not on this site");
  });
});

test("the diverging sample shows both values, and leads to the tick", async ({ studio }) => {
  await studio.button("A run that diverges").click();
  await studio.expectVerdict("diverged");
  const { divergence, reason, program } = await studio.report();
  expect([reason, program.same_source, Object.keys(divergence)]).toEqual([
    "state",
    false,
    ["tick"],
  ]);

  const row = studio
    .region("Divergence")
    .getByRole("row", { name: /earned/ })
    .first();
  const [recorded, replayed] = await row.getByRole("cell").allInnerTexts();
  expect(Number(recorded) - Number(replayed)).toBe(2);
  await studio.button("Go to tick").click();
  await expect(studio.slider).toHaveValue(String(divergence.tick));
  await expect(studio.map).toContainText("Diverged at tick");
  await expect(studio.snapshot).toContainText("This is what the program does now");
  await studio.expectAccessible();

  const stretches = studio.page.getByRole("list", { name: "Stretches" }).getByRole("button");
  await expect(stretches).toHaveText([
    /^0–.* match/,
    /differ/,
    /^901.* match/,
    /differ/,
    /1,800 match/,
  ]);
  await stretches.nth(3).click();
  await expect(studio.region("Divergence")).toContainText(
    `Values at tick ${await studio.slider.inputValue()}`,
  );
  await studio.goTo(1700);
  await expect.poll(() => studio.find(0x3f, 0x7f, 0xe8)).not.toBeNull();
  await expect(studio.map).not.toContainText("Diverged");
  await studio.goTo(divergence.tick - 1);
  await expect(studio.map).not.toContainText("Diverged");
  await expect(studio.snapshot).not.toContainText("This is what the program does now");
});
