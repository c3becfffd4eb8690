import {
  type BufferGeometry,
  Color,
  DataTexture,
  LinearMipmapLinearFilter,
  type Material,
  MeshBasicMaterial,
  MeshLambertMaterial,
  RepeatWrapping,
  SRGBColorSpace,
} from "three";
import { type Assets, noAssets } from "../film/chunk";
import { pixelsOf } from "../map/paint/images";
import { MISSING, pixelOf } from "../map/paint/tiles";
import type { Fill, SpriteRef } from "../python/messages";
import { type CutoutOptions, cutOut } from "./cutout";

interface Disposable {
  dispose(): void;
}

/** The textures, materials and geometries. Each is made once, and all are freed together. */
export class ResourceCache {
  assets: Assets = noAssets();
  private readonly made = new Map<string, Disposable | null>();

  get count(): number {
    return this.made.size;
  }

  get<Made extends Disposable | null>(key: unknown[], make: () => Made): Made {
    const name = JSON.stringify(key);
    if (!this.made.has(name)) this.made.set(name, make());
    return this.made.get(name) as Made;
  }

  /** Lit by the scene, unless it `shines` by itself. */
  material(fill: Fill, shines = false): Material {
    return this.get(["material", fill, shines], () => {
      const map = fill.sprite && this.texture(fill.sprite);
      const { color, opacity } = readColor(map ? "white" : (fill.color ?? MISSING));
      const material = new MeshLambertMaterial({ color, opacity, map: map ?? null });
      material.transparent = opacity < 1;
      material.visible = opacity > 0;
      material.alphaTest = map ? 0.5 : 0;
      if (shines) {
        material.emissive.copy(color).multiplyScalar(0.5);
        material.emissiveMap = material.map;
      }
      return material;
    });
  }

  unlit(css: string): Material {
    return this.get(["unlit", css], () => new MeshBasicMaterial({ color: readColor(css).color }));
  }

  /** For a sprite that is all haze, and lies on the ground. */
  haze(sprite: SpriteRef): Material {
    return this.get(["haze", sprite], () => {
      const map = this.texture(sprite);
      return new MeshBasicMaterial({ map, transparent: true, depthWrite: false });
    });
  }

  cutout(sprite: SpriteRef, options: CutoutOptions): BufferGeometry | null {
    return this.get(["cutout", sprite, options], () => {
      const pixels = pixelsOf(this.assets, sprite);
      return pixels && cutOut(pixels, options);
    });
  }

  /** Null for a sprite that is no image. */
  texture(sprite: SpriteRef): DataTexture | null {
    return this.get(["texture", sprite], () => {
      const pixels = pixelsOf(this.assets, sprite);
      if (!pixels) return null;
      return Object.assign(new DataTexture(pixels.data, pixels.width, pixels.height), {
        colorSpace: SRGBColorSpace,
        minFilter: LinearMipmapLinearFilter,
        generateMipmaps: true,
        wrapT: RepeatWrapping,
        needsUpdate: true,
      });
    });
  }

  /** A sprite's width to its height. */
  aspectOf(fill: Fill | null | undefined): number {
    const image = fill?.sprite && this.texture(fill.sprite)?.image;
    return image ? image.width / image.height : 1;
  }

  dispose(): void {
    for (const each of this.made.values()) each?.dispose();
    this.made.clear();
  }
}

/** A canvas knows every CSS colour, and three.js only some. */
export function readColor(css: string): { color: Color; opacity: number } {
  const [red = 0, green = 0, blue = 0, alpha = 0] = pixelOf(css).data;
  const color = new Color().setRGB(red / 255, green / 255, blue / 255, SRGBColorSpace);
  return { color, opacity: alpha / 255 };
}
