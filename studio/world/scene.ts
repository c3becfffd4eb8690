import { Fog, Mesh, MeshBasicMaterial, RingGeometry, Scene } from "three";
import type { Assets, Figure } from "../film/chunk";
import { sizeOf } from "../film/interpolate";
import type { Staged } from "../map/paint/decoded-place";
import type { Theme } from "../ui/painting";
import { type FigureModel, FigureModels } from "./figure-models";
import { Ground } from "./ground";
import { Lights } from "./lights";
import type { CameraPose } from "./orbit";
import { FOG, type Region } from "./region";
import type { Relief } from "./relief";
import { ResourceCache, readColor } from "./resource-cache";
import { Terrain } from "./terrain";

// A program may show new colours and sprites without end. Past this, all are made anew.
const MOST_SPARE_RESOURCES = 2000;

/** All that one frame shows. Nothing else decides what the scene looks like. */
export interface Frame {
  ground: Staged;
  assets: Assets;
  relief: Relief;
  region: Region;
  figures: Figure[];
  selected: Figure | undefined;
  seconds: number;
  pose: CameraPose;
  theme: Theme;
}

/** The three.js scene, and everything in it that the GPU holds. */
export class WorldScene {
  readonly scene = new Scene();
  readonly ground = new Ground();
  private readonly resources = new ResourceCache();
  private readonly lights = new Lights(this.resources);
  private readonly fog = new Fog("white");
  private readonly ring = new Mesh(
    new RingGeometry(0.88, 1, 40).rotateX(-Math.PI / 2),
    new MeshBasicMaterial(),
  );
  private readonly figureModels;
  private terrain: Terrain | null = null;
  private terrainKey = "";
  private mostResources = MOST_SPARE_RESOURCES;

  constructor(colorOf: (figure: Figure) => string) {
    this.figureModels = new FigureModels(this.resources, colorOf);
    this.scene.add(this.figureModels.group, this.ring, this.lights.group);
    this.scene.fog = this.fog;
  }

  arrange(frame: Frame): FigureModel[] {
    const { ground, assets, region, figures, seconds, pose, theme } = frame;
    const startsOver = this.resources.count > this.mostResources;
    if (startsOver) {
      this.resources.dispose();
      this.figureModels.forget();
      this.terrainKey = "";
    }
    this.resources.assets = assets;
    this.ground.update(ground.place, ground.assets, region, theme);
    this.buildTerrain(frame);
    const all = this.figureModels.arrange(figures, seconds, pose);
    this.lights.arrange(all, pose);
    this.placeRing(
      all.find(({ figure }) => figure === frame.selected),
      theme,
    );
    if (startsOver) this.mostResources = this.resources.count + MOST_SPARE_RESOURCES;

    this.scene.background = this.fog.color.copy(readColor(theme.canvas).color);
    const clear = region.isWhole ? 1e6 : 1;
    this.fog.near = FOG.near * pose.distance * clear;
    this.fog.far = FOG.far * pose.distance * clear;
    return all;
  }

  dispose(): void {
    const { ring } = this;
    const parts = [this.terrain, this.ground, this.lights, this.resources];
    for (const part of [...parts, ring.geometry, ring.material]) part?.dispose();
  }

  private buildTerrain({ relief, region, theme }: Frame): void {
    const key = JSON.stringify([relief.key, region, this.ground.covered, theme.muted]);
    if (key === this.terrainKey) return;
    this.terrainKey = key;
    this.terrain?.dispose();
    this.terrain = new Terrain(relief, region, this.ground, this.resources, theme);
    this.scene.add(this.terrain.group);
  }

  private placeRing(selected: FigureModel | undefined, theme: Theme): void {
    const { ring } = this;
    ring.visible = selected !== undefined;
    if (!selected) return;
    const size = sizeOf(selected.figure);
    ring.position.copy(selected.model.object.position).y += 0.03 * size;
    ring.scale.setScalar(size * (selected.figure.look.build?.motion ? 0.45 : 0.72));
    ring.material.color.copy(readColor(theme.accent).color);
  }
}
