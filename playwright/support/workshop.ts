import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import { root } from "../../scripts/setup.js";
import { Player } from "./host";
import { expect } from "./studio";

export const VAULT = join(root, "playwright/programs/vault.json");
// The vault fits the map at its largest tile, with this one in the middle.
const TILE_PIXELS = 56;
const MIDDLE = { x: 4, y: 1.5 };

export class Workshop {
  readonly map;
  readonly object;
  readonly script;
  readonly notice;
  readonly player;

  constructor(readonly page: Page) {
    this.map = this.region("Map").locator("canvas");
    this.object = this.region("Object");
    this.script = page.getByRole("textbox", { name: "Script" });
    this.notice = page.getByRole("status", { name: "Notice" });
    this.player = new Player(page);
  }

  region(name: string) {
    return this.page.getByRole("region", { name, exact: true });
  }

  button(name: string | RegExp) {
    return this.page.getByRole("button", { name, exact: true });
  }

  control(name: string) {
    return this.page.getByLabel(name, { exact: true });
  }

  node(title: string) {
    return this.page.locator(".node-card").filter({ hasText: title });
  }

  async openVault() {
    await this.page.getByRole("link", { name: "Workshop" }).click();
    await this.control("Open a world file").setInputFiles(VAULT);
  }

  async pick(name: string) {
    await this.region("Objects").getByRole("button", { name }).click();
    await expect(this.object.getByRole("heading")).toContainText(name);
  }

  async tile(x: number, y: number) {
    const middle = await middleOf(this.map);
    return {
      x: middle.x + (x - MIDDLE.x) * TILE_PIXELS,
      y: middle.y + (y - MIDDLE.y) * TILE_PIXELS,
    };
  }

  async drag(from: { x: number; y: number }, to: { x: number; y: number }) {
    await this.page.mouse.move(from.x, from.y);
    await this.page.mouse.down();
    await this.page.mouse.move(to.x, to.y, { steps: 5 });
    await this.page.mouse.up();
  }

  /** Drags from a node's first output to one that nothing leads to yet. */
  async connect(from: string, to: string) {
    await expect(this.node(to)).toContainText("never runs");
    const input = await middleOf(this.node(to).locator(".target"));
    await this.drag(await middleOf(this.node(from).locator(".source").first()), input);
    await expect(this.node(to)).not.toContainText("never runs");
  }

  /** Types over a word of the script, in the line that has `near`. */
  async retype(near: string, word: string, text: string) {
    const line = this.script.locator(".cm-line").filter({ hasText: near });
    await line.getByText(word, { exact: true }).dblclick();
    await this.page.keyboard.type(text);
  }

  async play(button = "Play") {
    await this.button(button).click();
    await expect(this.player.inReach).toContainText("lamp");
  }

  async finish() {
    await this.button("Finish and verify").click();
    await expect(this.page.locator("[data-verdict]")).toHaveAttribute("data-verdict", "verified");
  }

  /** No write to the draft finishes from now on, as on a slow disk. */
  stallStorage() {
    return this.page.evaluate(async () => {
      const opening = indexedDB.open("tickreel-workshop");
      await new Promise((resolve) => (opening.onsuccess = resolve));
      const store = opening.result.transaction("drawers", "readwrite").objectStore("drawers");
      const keepBusy = () => (store.count().onsuccess = keepBusy);
      keepBusy();
    });
  }

  async save() {
    await this.button("Save").click();
    await expect(this.notice).toContainText("is saved");
  }
}

/** Waits until it stands still. */
export async function middleOf(element: Locator) {
  await element.hover({ trial: true });
  const { x, y, width, height } = await element.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** Presses the button beside something in reach, and waits for the outcome. */
export async function use(player: Player, name: string, outcome: RegExp) {
  await player.inReach.getByRole("listitem").filter({ hasText: name }).getByRole("button").click();
  await expect(player.outcome).toHaveText(outcome);
}
