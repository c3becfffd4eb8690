import { Group, InstancedMesh, type Material, Matrix4, Mesh } from "three";
import { type Box, boxOfStroke, overlaps } from "../film/box";
import { cellsIn } from "../map/paint/tiles";
import type { Point } from "../math/geometry";
import type { Fill, FilmSolid, Wall } from "../python/messages";
import type { Theme } from "../ui/painting";
import type { Ground } from "./ground";
import { without } from "./holes";
import { shaded } from "./models";
import { type Edge, edgesOf, Quads, WHOLE_PICTURE } from "./quads";
import type { HeightGrid, Relief } from "./relief";
import type { ResourceCache } from "./resource-cache";

// A grid with more cells than this in the region is too far away for heights to show.
const MOST_CELLS = 300_000;
// Shared by all the trees of a kind, so that a forest has coarser ones than a garden.
const BARS_OF_A_KIND = 100_000;
const SLAB_SHARE = 0.025;
const SLAB_COLOR = "#5d617c";

/** The ground of one region with all that rises from it, as one mesh for each material. */
export class Terrain {
  readonly group = new Group();
  private readonly faces = new Map<Material, Quads>();
  private readonly facesOfFills = new Map<Fill, Quads>();
  private readonly standing = new Map<FilmSolid, Point[]>();
  private readonly holes: Box[] = [];
  private lowest = 0;

  constructor(
    relief: Relief,
    private readonly region: Box,
    private readonly ground: Ground,
    private readonly resources: ResourceCache,
    theme: Theme,
  ) {
    for (const grid of relief.grids) this.addGrid(grid);
    for (const wall of relief.walls) {
      if (overlaps(boxOfStroke(wall), region)) this.addWall(wall, wall.color ?? theme.muted);
    }
    for (const box of without(region, this.holes))
      this.facesOf(null).floor(box, 0, this.partOf(box));
    this.addSlab(theme);
    for (const [material, quads] of this.faces)
      this.group.add(shaded(new Mesh(quads.toGeometry(), material)));
    for (const [solid, spots] of this.standing) this.addStanding(solid, spots);
  }

  dispose(): void {
    for (const mesh of this.group.children) {
      // The geometry of instances belongs to the resource cache.
      if (mesh instanceof InstancedMesh) mesh.dispose();
      else if (mesh instanceof Mesh) mesh.geometry.dispose();
    }
    this.group.removeFromParent();
  }

  private addGrid(grid: HeightGrid): void {
    const seen = cellsIn(grid.tiles, this.region);
    if ((seen.right - seen.left) * (seen.bottom - seen.top) > MOST_CELLS) return;
    for (let row = seen.top; row <= seen.bottom; row++) {
      for (let column = seen.left; column <= seen.right; column++) {
        const solid = grid.solidIn(column, row);
        if (solid) this.addCell(grid, column, row, solid);
      }
    }
  }

  private addCell(grid: HeightGrid, column: number, row: number, solid: FilmSolid): void {
    const { width, height } = grid.tiles;
    const [left, top] = [grid.left + column * width, grid.top + row * height];
    const cell = { left, top, right: left + width, bottom: top + height };
    const middle = { x: left + width / 2, y: top + height / 2 };
    if (!this.covers(middle)) return;
    if (solid.form !== "block") {
      const spots = this.standing.get(solid) ?? [];
      this.standing.set(solid, spots);
      spots.push(middle);
      return;
    }
    if (solid.height <= 0) this.holes.push(cell);
    this.lowest = Math.min(this.lowest, solid.height);
    this.facesOf(solid.top).floor(
      cell,
      solid.height,
      solid.top ? WHOLE_PICTURE : this.partOf(cell),
    );

    for (const edge of edgesOf(cell)) {
      const isInside = this.covers({
        x: middle.x + edge.across * width,
        y: middle.y + edge.down * height,
      });
      const beside = isInside ? grid.solidIn(column + edge.across, row + edge.down) : undefined;
      const block = beside?.form === "block" ? beside : undefined;
      const other = block?.height ?? 0;
      if (other < solid.height) {
        this.addSide(edge, other, solid.height, solid.side, cell);
      } else if (!block && solid.height < 0) {
        // Level ground has no sides of its own, so a hollow brings its banks.
        this.addSide({ ...edge, from: edge.to, to: edge.from }, solid.height, 0, solid.side, cell);
      }
    }
  }

  /** A side's picture is as wide as the cell, and repeats downwards. */
  private addSide(edge: Edge, low: number, high: number, fill: Fill | null | undefined, cell: Box) {
    const repeats = ((high - low) / (cell.right - cell.left)) * this.resources.aspectOf(fill);
    const part = fill ? { ...WHOLE_PICTURE, top: 0.002, bottom: repeats } : this.partOf(cell, 1);
    this.facesOf(fill).side(edge.from, edge.to, low, high, part);
  }

  private addWall({ x1, y1, x2, y2, thickness, height }: Wall, color: string): void {
    const angle = Math.atan2(y2 - y1, x2 - x1);
    const [cos, sin] = [(Math.cos(angle) * thickness) / 2, (Math.sin(angle) * thickness) / 2];
    const a = { x: x1 - cos + sin, y: y1 - sin - cos };
    const b = { x: x1 - cos - sin, y: y1 - sin + cos };
    const c = { x: x2 + cos - sin, y: y2 + sin + cos };
    const d = { x: x2 + cos + sin, y: y2 + sin - cos };
    const faces = this.facesOf({ color });
    const atTop = ({ x, y }: Point): [number, number, number] => [x, height, y];
    faces.add([atTop(a), atTop(b), atTop(c), atTop(d)], WHOLE_PICTURE);
    faces.side(a, b, 0, height, WHOLE_PICTURE);
    faces.side(b, c, 0, height, WHOLE_PICTURE);
    faces.side(c, d, 0, height, WHOLE_PICTURE);
    faces.side(d, a, 0, height, WHOLE_PICTURE);
  }

  /** The place stands on a slab, like a model. A curtain below hides what reaches further down. */
  private addSlab(theme: Theme): void {
    const { left, top, right, bottom } = this.region;
    const side = Math.min(right - left, bottom - top);
    const [underside, hem] = [-SLAB_SHARE * side, this.lowest - side];
    const [slab, curtain] = [this.facesOf({ color: SLAB_COLOR }), new Quads()];
    for (const { from, to } of edgesOf(this.region)) {
      slab.side(from, to, underside, 0, WHOLE_PICTURE);
      curtain.side(from, to, hem, underside, WHOLE_PICTURE);
    }
    this.group.add(new Mesh(curtain.toGeometry(), this.resources.unlit(theme.canvas)));
  }

  private addStanding({ form, height, side }: FilmSolid, spots: Point[]): void {
    if (!side?.sprite) return;
    const mostBars = Math.min(32, 2 ** Math.ceil(Math.log2(BARS_OF_A_KIND / spots.length) / 2));
    const geometry = this.resources.cutout(side.sprite, { isRound: form === "round", mostBars });
    if (!geometry) return;
    const mesh = new InstancedMesh(geometry, this.resources.material(side), spots.length);
    const width = height * this.resources.aspectOf(side);
    const matrix = new Matrix4().makeScale(width, height, width);
    for (const [index, { x, y }] of spots.entries()) {
      mesh.setMatrixAt(index, matrix.setPosition(x, 0, y));
    }
    this.group.add(shaded(mesh));
  }

  private covers({ x, y }: Point): boolean {
    return overlaps({ left: x, top: y, right: x, bottom: y }, this.region);
  }

  /** Without a fill, the faces show the backdrop. */
  private facesOf(fill: Fill | null | undefined): Quads {
    const known = fill && this.facesOfFills.get(fill);
    if (known) return known;
    const material = fill ? this.resources.material(fill) : this.ground.material;
    const quads = this.faces.get(material) ?? new Quads();
    this.faces.set(material, quads);
    if (fill) this.facesOfFills.set(fill, quads);
    return quads;
  }

  /** Where a box lies in the ground's picture, less a margin in pixels. */
  private partOf(box: Box, margin = 0): Box {
    const { covered, pixel } = this.ground;
    const across = (x: number) => (x - covered.left) / (covered.right - covered.left);
    const down = (y: number) => (y - covered.top) / (covered.bottom - covered.top);
    return {
      left: across(box.left + margin * pixel),
      top: down(box.top + margin * pixel),
      right: across(box.right - margin * pixel),
      bottom: down(box.bottom - margin * pixel),
    };
  }
}
