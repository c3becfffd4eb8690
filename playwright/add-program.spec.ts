import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../scripts/setup.js";
import { expect, prepared, type Studio, test } from "./support/studio";

const WALKER = join(root, "playwright/programs/walker.py");

async function add(studio: Studio, file: Parameters<Studio["status"]["setInputFiles"]>[0]) {
  await studio.page.getByLabel("Choose program files").setInputFiles(file);
  await studio.button("Add and run").click();
}

test("a missing program is added", async ({ studio, page }) => {
  await studio.open("walker.reel", "unsupported");

  await test.step("a .py file runs only after the warning, and a newer copy takes its place", async () => {
    await studio.button("Choose its file").click();
    await expect(page.getByRole("dialog")).toContainText("Adding a program runs its code.");
    await studio.expectAccessible();
    await page.getByLabel("Choose program files").setInputFiles(WALKER);
    await studio.expectVerdict("unsupported");
    await studio.button("Add and run").click();
    await studio.expectVerdict("verified");
    await expect(studio.region("Added files")).toContainText("Using added files: walker.py.");
    await studio.expectAccessible();
    await studio.goTo(9);
    await expect(studio.field("x")).toContainText("x 18");

    const faster = readFileSync(WALKER, "utf8").replace("+= 2", "+= 3");
    await studio.button("Add program").click();
    await add(studio, { name: "none.py", mimeType: "text/plain", buffer: Buffer.from("x = 1") });
    await expect(page.getByRole("alert")).toContainText("“Walker”. There is none in none.py");
    await expect(studio.region("Added files")).not.toContainText("none.py");
    await add(studio, { name: "walker.py", mimeType: "text/plain", buffer: Buffer.from(faster) });
    await studio.expectVerdict("diverged");
    await expect(studio.slider).toHaveValue("9");

    await studio.button("Add program").click();
    await add(studio, {
      name: "walker.py",
      mimeType: "text/plain",
      buffer: Buffer.from("class Walker("),
    });
    await studio.expectVerdict("unsupported");
    await expect(page.getByRole("main")).toContainText("walker.py has a syntax error on line 1");
    await studio.button("Stop using them").click();
    await expect(studio.region("Added files")).toHaveCount(0);
  });

  await test.step("a wheel is installed, and a broken one is refused", async () => {
    await studio.expectVerdict("unsupported");
    await studio.button("Add program").click();
    await add(studio, prepared("report.json"));
    await expect(page.getByRole("alert")).toContainText("Choose a .py file or a wheel");
    await add(studio, prepared("broken-1-py3-none-any.whl"));
    await expect(page.getByRole("alert")).toContainText("The wheel does not install");
    await add(studio, prepared("walker-1-py3-none-any.whl"));
    await studio.expectVerdict("verified");

    await studio.button("Add program").click();
    await studio.button("Remove walker-1").click();
    await page.keyboard.press("Escape");
    await studio.expectVerdict("unsupported");
  });
});
