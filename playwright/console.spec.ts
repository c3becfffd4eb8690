import { expect, MARKUP, test } from "./support/studio";

test("the console has the simulation at the playhead, and cannot alter the verdict @firefox", async ({
  studio,
  page,
  site,
  context,
}) => {
  const asked: string[] = [];
  context.on("request", (request) => asked.push(request.url()));
  await studio.open("garden.reel");
  await studio.goTo(64);
  await studio.tab("Console");
  await expect(await studio.enter("sim.x, state['tick'], reel.state(5)['tick']")).toHaveText(
    "(4.0, 64, 5)",
  );
  await expect(await studio.enter("import pyscript; pyscript.RUNNING_IN_WORKER")).toHaveText(
    "True",
  );
  await expect(await studio.enter("mine = 3\nsim.x = 99\ntype(sim).step = None\nsim.x")).toHaveText(
    "99",
  );
  await expect(await studio.enter("1 / 0")).toContainText("ZeroDivisionError");
  await expect(await studio.enter(`print('${MARKUP}')`)).toHaveText(MARKUP);

  await studio.tab("Snapshot");
  await studio.goTo(65);
  await expect(studio.field("sam.x")).toContainText("x 4.046875");
  await expect((await studio.watch("state.sam.x")).locator(".watch-value")).toHaveText("4.046875");
  await studio.expectVerdict("verified");
  await studio.goTo(0);
  await studio.tab("Console");
  await expect(await studio.enter("mine, tick, sim.x")).toHaveText("(3, 0, 1.0)");

  const stopped = await studio.enter("while True: pass");
  await studio.console.getByRole("button", { name: "Stop" }).click();
  await expect(stopped).toContainText("Stopped.");
  await expect(await studio.enter("step(); tick")).toHaveText("1");
  await expect(studio.console.getByLabel("Python")).toHaveAttribute("placeholder", /playhead 0$/);

  const { origin } = new URL(site.url);
  expect(asked.filter((url) => new URL(url).origin !== origin)).toEqual([]);
  const policy = page.locator("meta[http-equiv=Content-Security-Policy]");
  expect(await policy.getAttribute("content")).not.toContain("'unsafe-eval'");
});
