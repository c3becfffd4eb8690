import type { Page } from "@playwright/test";
import { Vector3 } from "three";
import type { Viewing } from "../studio/session/viewing";
import { Orbit } from "../studio/world/orbit";
import type { Relief } from "../studio/world/relief";
import { expect, type Studio, test } from "./support/studio";

// Without a GPU, a frame costs what its pixels do.
test.use({ viewport: { width: 1100, height: 680 } });

/** Counts the frames drawn and the buffers alive, and keeps each context for a later look. */
function watchWebGl() {
  const gl = WebGL2RenderingContext.prototype;
  window.gpu = { contexts: new Set(), buffers: 0, clears: 0 };
  const changes = {
    createBuffer: ["buffers", 1],
    deleteBuffer: ["buffers", -1],
    clear: ["clears", 1],
  };
  for (const [method, [count, change]] of Object.entries(changes)) {
    const original = gl[method];
    gl[method] = function (...args) {
      window.gpu.contexts.add(this);
      window.gpu[count] += change;
      return original.apply(this, args);
    };
  }
}

const worldOf = (page: Page) => page.getByRole("img", { name: "The world at the current tick" });
const mapOf = (page: Page) => page.getByRole("img", { name: "The place at the current tick" });

async function sceneAt(studio: Studio, tick: number) {
  await studio.goTo(tick);
  await studio.picture();
  await expect(worldOf(studio.page)).toHaveAttribute("aria-busy", "false");
  return studio.picture();
}

test("the world view scrubs back across a pickup, switches traveler and frees the GPU", async ({
  studio,
  page,
}) => {
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(request.url()));
  await page.evaluate(watchWebGl);
  await page
    .locator(".card")
    .filter({ hasText: /passage/i })
    .click();
  await studio.expectVerdict("verified");
  await page.getByLabel("Search moments").fill("holds the pearl");
  await studio.moments.getByRole("button", { name: /pearl/ }).click();
  const held = Number(await studio.slider.inputValue());
  expect(fetched.filter((url) => url.includes("/view-"))).toEqual([]);
  await studio.button("Show world view").click();
  await expect(worldOf(page)).toBeVisible();
  expect(fetched.filter((url) => url.includes("/view-"))).toHaveLength(1);

  const ticks = [held - 8, held];
  const forwards = [];
  for (const tick of ticks) forwards.push(await sceneAt(studio, tick));
  expect(new Set(forwards).size).toBe(2);

  // By the end she is in another place, so the way back builds everything anew.
  await sceneAt(studio, 840);
  for (const [index, tick] of [...ticks.entries()].reverse()) {
    expect((await sceneAt(studio, tick)) === forwards[index], `tick ${tick}`).toBe(true);
  }

  await expect(page.getByLabel("Place", { exact: true })).toHaveValue("isle");
  await page.getByLabel("Follow").selectOption("Kit");
  await expect(page.getByLabel("Place", { exact: true })).toHaveValue("shore");
  expect((await sceneAt(studio, held)) === forwards[1]).toBe(false);
  await worldOf(page).click({ position: { x: 5, y: 5 } });
  await expect(page).not.toHaveURL(/actor=kit/);
  await worldOf(page).click(); // whoever is followed stands in the middle
  await expect(page).toHaveURL(/actor=kit/);

  await studio.picture();
  const clears = await page.evaluate(() => window.gpu.clears);
  await studio.picture();
  expect(await page.evaluate(() => window.gpu.clears)).toBe(clears);

  const gpu = () =>
    page.evaluate(() => ({
      buffers: window.gpu.buffers,
      alive: [...window.gpu.contexts].filter((each) => !each.isContextLost()).length,
    }));
  expect((await gpu()).buffers).toBeGreaterThan(20);
  await studio.button("Hide world view").click();
  await expect(mapOf(page)).toBeVisible();
  await expect.poll(gpu).toEqual({ buffers: 0, alive: 0 });
});

test("any program has a world view, and the map stays without WebGL", async ({ studio, page }) => {
  await page.evaluate(watchWebGl);
  await studio.open("dot.reel");
  await studio.button("Show world view").click();
  await expect(worldOf(page)).toBeVisible();
  expect((await sceneAt(studio, 10)) === (await sceneAt(studio, 15))).toBe(false);

  await page.evaluate(() => {
    for (const each of window.gpu.contexts) each.getExtension("WEBGL_lose_context").loseContext();
  });
  await expect(studio.map.getByRole("alert")).toContainText("Show it again");
  await expect(mapOf(page)).toBeVisible();

  await page.evaluate(() => {
    const { getContext } = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.getContext = function (kind, options) {
      return kind === "2d" ? getContext.call(this, kind, options) : null;
    };
  });
  await studio.button("Show world view").click();
  await expect(studio.map.getByRole("alert")).toContainText("needs WebGL");
  await expect(mapOf(page)).toBeVisible();
  await expect(worldOf(page)).toHaveCount(0);
});

/** A film of one followed actor, who is at `xs[tick]`. */
function following(xs: number[]) {
  const look = { place: "main", width: 1, depth: 1 };
  const actorAt = (id: string, tick: number) =>
    tick in xs ? { role: "actor", id, look, x: xs[tick], y: 0, height: 0, facing: 0 } : null;
  const chunkAt = () => ({ find: (_, id, tick) => actorAt(id, tick) });
  const focus = { following: { value: "ada" }, place: { value: "main" } };
  return new Orbit({ film: { actorAt, chunkAt, places: new Map() }, focus } as unknown as Viewing);
}

const BOUNDS = { left: -50, top: -50, right: 50, bottom: 50 };
const SIZE = { width: 800, height: 600 };
const reliefOf = (heightAt: Relief["heightAt"]) => ({ heightAt }) as Relief;

test("the camera glides between ticks, but not across a leap", () => {
  const orbit = following([0, 1, 30]);
  const flat = reliefOf(() => 0);
  const xs = [0, 0.25, 1.5, 2].map((moment) => orbit.pose(moment, BOUNDS, flat, SIZE).target.x);
  expect(xs).toEqual([0, 0.25, 1, 30]);
});

test("from every side, the camera stays out of walls and sees over them", () => {
  const well = reliefOf((x, y) => (Math.hypot(x, y) > 2 ? 6 : 0));
  const orbit = following([0]);
  orbit.turn({ x: 0, y: -1000 });
  for (let turn = 0; turn < 12; turn++) {
    orbit.turn({ x: 75, y: 0 });
    const { eye } = orbit.pose(0, BOUNDS, well, SIZE);
    for (let share = 0; share <= 1; share += 0.05) {
      const { x, y, z } = new Vector3(0, 1.3, 0).lerp(eye, share);
      expect(y).toBeGreaterThan(well.heightAt(x, z) - 0.2);
    }
  }
});
