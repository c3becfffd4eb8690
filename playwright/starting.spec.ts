import { execFileSync } from "node:child_process";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { python, root } from "../scripts/setup.js";
import { tickreel } from "./support/commands";
import { serveFolder } from "./support/static-server.js";
import { expect, Studio, test } from "./support/studio";

const CLIMBER = join(root, "playwright/programs/climber.py");
const BY_CHANCE = "+= __import__('random').random()";

/** Notes how each Python started, and how each verification came by its own. */
function watchPythons() {
  Object.assign(window, { starts: [], verifiers: [], unended: 0 });
  window.Worker = class extends Worker {
    isUsed = false;
    postMessage(command) {
      if (command.type === "start") {
        const note = ({ data }) => window.starts.push(data.prepared.snapshot ? "anew" : "restored");
        this.addEventListener("message", note, { once: true });
      }
      if (command.request?.kind === "ask-verdict") {
        window.verifiers.push(this.isUsed ? "used" : "new");
        if (!this.isUsed) window.unended++;
        this.isUsed = true;
      }
      super.postMessage(command);
    }
    terminate() {
      if (this.isUsed) window.unended--;
      super.terminate();
    }
  };
}

/** Gives how many snapshots the browser holds, after changing some bytes of each if it should. */
async function storedSnapshots(spoil: boolean) {
  const done = (request) =>
    new Promise<never>((resolve) => (request.onsuccess = () => resolve(request.result)));
  const database: IDBDatabase = await done(indexedDB.open("tickreel-python"));
  const store = database.transaction("snapshots", "readwrite").objectStore("snapshots");
  const keys: string[] = await done(store.getAllKeys());
  for (const key of spoil ? keys : []) {
    const kept: { snapshot: { memory: Blob } } = await done(store.get(key));
    const { memory } = kept.snapshot;
    kept.snapshot.memory = new Blob([
      memory.slice(0, 9_000_000),
      "spoilt",
      memory.slice(9_000_006),
    ]);
    await done(store.put(kept, key));
  }
  database.close();
  return keys.length;
}

test("later reels and visits need no new start, and get nothing of earlier ones @firefox", async ({
  page,
}, info) => {
  const [runs, folder] = [info.outputPath("runs"), info.outputPath("site")];
  execFileSync(python, [CLIMBER, runs, "overwrite"]);
  tickreel("site", folder, "--program", `${CLIMBER}:Climber`);
  const [studio, site] = [new Studio(page), await serveFolder(folder)];
  const seen = (name: string) => page.evaluate((each) => window[each], name);
  const open = async (name: string, verdict: string, verifier: string) => {
    await page.getByLabel("Open recording").setInputFiles(join(runs, name));
    await expect(page.locator(".file-name")).toHaveText(name.replace(/.*\//, ""));
    await studio.expectVerdict(verdict);
    expect((await seen("verifiers")).at(-1), name).toBe(verifier);
  };
  const luck = async () => {
    await studio.goTo(1);
    await expect(studio.field("height")).toContainText(/\.\d/);
    return studio.field("height").innerText();
  };
  await page.addInitScript(watchPythons);
  try {
    await page.goto(site.url);
    await test.step("a second reel takes the first one's Python, as it was before", async () => {
      // The second of each pair would match in a Python that kept anything of the first.
      await open("remember-1.reel", "diverged", "new");
      await open("remember-2.reel", "diverged", "used");
      await open("fast/run.reel", "verified", "used");
      await open("write_down-1.reel", "diverged", "used");
      await open("overwrite-1.reel", "diverged", "new");
      await open("overwrite-2.reel", "diverged", "new");
      // A verifier that can serve no further reel is ended at once.
      await expect.poll(() => seen("unended")).toBe(0);
    });

    await test.step("a program that has changed on the site gets a new Python", async () => {
      await open("fast/run.reel", "verified", "new");
      const changed = info.outputPath("climber.py");
      writeFileSync(changed, readFileSync(CLIMBER, "utf8").replace("+= self.pace", BY_CHANCE));
      tickreel("site", `${folder}-2`, "--program", `${changed}:Climber`);
      rmSync(folder, { recursive: true });
      renameSync(`${folder}-2`, folder);
      await open("slip-1.reel", "diverged", "new");
      const [first, ...later] = await seen("starts");
      expect([first, new Set(later)]).toEqual(["anew", new Set(["restored"])]);
    });

    await test.step("a later visit starts from the snapshot, with other random numbers", async () => {
      await expect.poll(() => page.evaluate(storedSnapshots, false)).toBe(1);
      const before = await luck();
      await page.goto(site.url);
      await open("slip-1.reel", "diverged", "new");
      expect(await luck()).not.toBe(before);
      expect(new Set(await seen("starts"))).toEqual(new Set(["restored"]));
    });

    await test.step("a snapshot that the browser has spoilt is made again", async () => {
      await page.evaluate(storedSnapshots, true);
      await page.goto(site.url);
      await expect.poll(() => seen("starts")).toEqual(["anew"]);
    });
  } finally {
    site.close();
  }
});
