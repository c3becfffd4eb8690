import {
  AdditiveBlending,
  CanvasTexture,
  DirectionalLight,
  Group,
  HemisphereLight,
  PointLight,
  Sprite,
  SpriteMaterial,
  Vector3,
} from "three";
import { sizeOf } from "../film/interpolate";
import type { FigureModel } from "./figure-models";
import type { CameraPose } from "./orbit";
import { type ResourceCache, readColor } from "./resource-cache";

// Always this many, since another number would have every shader compiled again.
const LAMPS = 6;
// In sizes of the figure that shines.
const LAMP_REACH = 6;
const HALO_SIZE = 2.2;
const SHADOW_PIXELS = 2048;
// From the left, as on the map, and a little from the front, which the camera usually sees.
const TO_THE_SUN = new Vector3(-0.55, 0.8, 0.35).normalize();

/** The sun and the sky, a halo on each figure that has a light, and lamps on the nearest ones. */
export class Lights {
  readonly group = new Group();
  private readonly sun = new DirectionalLight("#fff4e2", 2.4);
  private readonly lamps = Array.from({ length: LAMPS }, () => new PointLight("white", 0, 1, 1));
  private readonly halos = new Group();

  constructor(private readonly resources: ResourceCache) {
    const sky = new HemisphereLight("#e0ecff", "#8f8ca6", 1.6);
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.setScalar(SHADOW_PIXELS);
    this.sun.shadow.radius = 2;
    this.group.add(sky, this.sun, this.sun.target, ...this.lamps, this.halos);
  }

  arrange(all: FigureModel[], pose: CameraPose): void {
    this.aimSun(pose);
    const away = ({ model }: FigureModel) => model.object.position.distanceTo(pose.target);
    const shining = all.filter(({ figure }) => figure.look.build?.light);
    shining.sort((a, b) => away(a) - away(b));
    this.halos.clear();
    for (const lamp of this.lamps) lamp.intensity = 0;

    for (const [index, { figure, model }] of shining.entries()) {
      const size = sizeOf(figure);
      const material = this.haloOf(figure.look.build?.light as string);
      const halo = new Sprite(material);
      halo.position.copy(model.object.position).y += 0.6 * model.height;
      halo.scale.setScalar(HALO_SIZE * size);
      this.halos.add(halo);

      const lamp = this.lamps[index];
      if (!lamp) continue;
      lamp.position.copy(model.object.position).y += model.height + 0.7 * size;
      lamp.color.copy(material.color);
      lamp.distance = LAMP_REACH * size;
      lamp.intensity = 4.5 * size * material.opacity;
    }
  }

  dispose(): void {
    this.sun.dispose();
  }

  /** Shadows cover what is in sight. They move in steps, or their edges would crawl. */
  private aimSun({ target, distance }: CameraPose): void {
    const reach = 2 ** (Math.ceil(2 * Math.log2(distance)) / 2);
    const { shadow, position } = this.sun;
    const middle = this.sun.target.position.copy(target).setY(0);
    middle
      .divideScalar(reach / 4)
      .round()
      .multiplyScalar(reach / 4);
    position.copy(middle).addScaledVector(TO_THE_SUN, 2 * reach);
    const sides = { left: -reach, right: reach, top: reach, bottom: -reach };
    Object.assign(shadow.camera, sides, { near: 0, far: 4 * reach }).updateProjectionMatrix();
    shadow.normalBias = (3 * reach) / SHADOW_PIXELS;
  }

  private haloOf(light: string): SpriteMaterial {
    const map = this.resources.get(["halo"], haloTexture);
    const options = { map, blending: AdditiveBlending, depthWrite: false, fog: false };
    return this.resources.get(
      ["halo", light],
      () => new SpriteMaterial({ ...options, ...readColor(light) }),
    );
  }
}

function haloTexture(): CanvasTexture<OffscreenCanvas> {
  const canvas = new OffscreenCanvas(64, 64);
  const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  const gradient = context.createRadialGradient(32, 32, 0, 32, 32, 32);
  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    gradient.addColorStop(share, `rgb(255 255 255 / ${0.6 * (1 - share) ** 2})`);
  }
  context.fillStyle = gradient;
  context.fillRect(0, 0, 64, 64);
  return new CanvasTexture(canvas);
}
