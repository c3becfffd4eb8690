import { Player, test } from "./support/host";
import { expect, MARKUP, Studio } from "./support/studio";

test("two players and the owner record a take, which outlasts the host", async ({
  browser,
  context,
  page: owner,
  host,
  site,
}) => {
  const small = { viewport: { width: 800, height: 600 } };
  const [adas, bens] = [await browser.newContext(small), await browser.newContext(small)];
  const errors: Error[] = [];
  for (const each of [context, adas, bens]) each.on("weberror", (web) => errors.push(web.error()));
  const [ada, ben] = [new Player(await adas.newPage()), new Player(await bens.newPage())];
  const button = (name: string) => owner.getByRole("button", { name, exact: true });
  const takes = owner.getByRole("region", { name: "Takes" }).getByRole("listitem");
  const [first, second] = [takes.nth(0), takes.nth(1)];

  await test.step("the owner's key leaves the address, and a take starts", async () => {
    await owner.goto(`${host.playUrl}owner.html#key=wrong`);
    await expect(owner.getByRole("alert")).toHaveText("That is not this host's key.");
    await owner.goto(host.ownerUrl);
    await expect(owner).toHaveURL(`${host.playUrl}owner.html`);
    await owner.reload();
    await ada.join(host.playUrl, "Ada");
    await owner.getByLabel("Take name").fill("<b>");
    await owner.getByLabel("Record chat").check();
    await button("Start take").click();
    await expect(ada.map).toContainText("Chat is being recorded");
  });

  await test.step("they play and chat", async () => {
    await ben.join(host.playUrl, "<i>Ben");
    await expect(ben.chat).toContainText("Chat is being recorded");
    await ada.say("wasd, Ben?");
    await expect(ben.chat).toContainText("Ada wasd, Ben?");
    await ben.say(MARKUP);
    await expect(ada.chat).toContainText(`<i>Ben ${MARKUP}`);
    expect(ada.heading).toBeNull();

    await ada.walk("ArrowLeft", "the torch");
    await ada.page.keyboard.press("e");
    await expect(ada.outcome).toHaveText("Ada picks up the torch");
    await ada.page.keyboard.down("a");
    await expect.poll(() => ada.heading).toEqual([-1, 0]);
    await ada.page.evaluate(() => dispatchEvent(new Event("blur")));
    await ada.expectStill();
    await ben.walk("d", "the sign");
    await ben.page.getByRole("button", { name: "Take the coin" }).click();
    await expect(ben.satchel).toContainText("the coin");
    await ben.page.getByRole("button", { name: "Put in the coin" }).focus();
    await ben.page.keyboard.press("Space");
    await expect(ben.outcome).toHaveText("<i>Ben jumps");
    await expect(ben.satchel).toContainText("the coin");
    await ben.page.keyboard.press("c");
    await ben.page.keyboard.press("e");
    await expect(ben.page.getByRole("log", { name: "Lines heard" })).toContainText("what you need");
    await new Studio(ben.page).expectAccessible();

    await expect(owner.getByRole("region", { name: "Room" })).toContainText("<i>Ben");
    await button("Finish and verify").click();
    await expect(ada.map).not.toContainText("Chat is being recorded");
    await expect(first).toContainText("<b>Verified");
  });

  await test.step("the host is killed before it reads an action, and starts again", async () => {
    await owner.getByLabel("Take name").fill("Second");
    await owner.getByLabel("Series").selectOption({ index: 1 });
    await button("Start take").click();
    await expect(second).toContainText("Recording");
    await ben.page.getByRole("button", { name: "Equip the coin" }).click();
    await expect(ben.outcome).toContainText("holds the coin");
    host.freeze();
    await ada.page.keyboard.press("1");
    await host.stop("SIGKILL");
    await expect(ada.map).toContainText("Reconnecting");
    await expect(owner.getByRole("alert")).toContainText("The host does not answer");

    await host.start();
    await button("Recover and verify").click();
    await expect(ada.satchel.getByRole("button", { name: "Stow the torch" })).toBeEnabled();
    await expect(ben.satchel.getByRole("button", { name: "Stow the coin" })).toBeEnabled();
  });

  await test.step("a second tab replaces the first", async () => {
    const again = new Player(await adas.newPage());
    await again.page.goto(host.playUrl);
    await expect(again.satchel).toContainText("the torch");
    await ada.page.getByRole("button", { name: "Play here" }).click();
    await expect(again.page.getByRole("main")).toContainText("You are playing in another tab");
    await expect(ada.satchel).toContainText("the torch");
    await Promise.all([adas.close(), bens.close()]);
  });

  const reel = await test.step("the owner removes, replays and downloads", async () => {
    await expect(second).toContainText("IncompleteRecovered");
    await new Studio(owner).expectAccessible();
    await second.getByRole("button", { name: "Remove" }).click();
    await button("Remove take").click();
    await expect(second).toContainText("Removed");

    const opened = context.waitForEvent("page");
    await first.getByRole("button", { name: "Replay in studio" }).click();
    const replay = await opened;
    await new Studio(replay).expectVerdict("verified");
    expect(await replay.evaluate(() => sessionStorage.length)).toBe(0);
    await replay.close();

    const started = owner.waitForEvent("download");
    await button("Download take").click();
    expect((await started).suggestedFilename()).toBe("b.reel");
    return (await started).path();
  });

  await test.step("the static studio verifies it with the host stopped", async () => {
    await host.stop();
    await owner.goto(site.url);
    const studio = new Studio(owner);
    await owner.getByLabel("Open recording").setInputFiles(reel);
    await studio.expectVerdict("verified");
    await owner.getByLabel("Search moments").fill("wasd");
    await expect(studio.moments.getByRole("listitem")).toHaveText([/Ada · chat/]);
  });
  expect(errors).toEqual([]);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 372, height: 700 }, hasTouch: true, isMobile: true });

  test("one thumb walks while the other interacts", async ({ page, context, host }) => {
    const player = new Player(page);
    await player.join(host.playUrl, "Cy");
    const stick = await page.getByRole("img", { name: "Stick" }).boundingBox();
    const button = await page.getByRole("button", { name: "Interact" }).boundingBox();
    const left = { id: 0, x: stick.x + 10, y: stick.y + stick.height / 2 };
    const right = { id: 1, x: button.x + button.width / 2, y: button.y + button.height / 2 };
    const screen = await context.newCDPSession(page);

    await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [left] });
    await expect(player.inReach).toContainText("the torch");
    const prompt = await page.locator(".play-prompt button").boundingBox();
    const pad = await page.locator(".touch-pad").boundingBox();
    expect(prompt.y + prompt.height).toBeLessThan(pad.y);
    await screen.send("Input.dispatchTouchEvent", {
      type: "touchStart",
      touchPoints: [left, right],
    });
    await expect(player.satchel).toContainText("the torch");
    await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await player.expectStill();
    await expect(player.outcome).toHaveText("Cy picks up the torch");
  });
});
