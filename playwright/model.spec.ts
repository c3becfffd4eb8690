// The parts of the page that need no browser.
import { expect, test } from "@playwright/test";
import { LoadedChunk, noAssets } from "../studio/film/chunk";
import { Clock } from "../studio/film/clock";
import { Film } from "../studio/film/film";
import { trailOf } from "../studio/film/trail";
import { Waypoints } from "../studio/film/waypoints";
import { Markers } from "../studio/timeline/markers";

const LOOK = { place: "main", name: "A", shape: "circle", width: 1, depth: 1 };

/** A chunk of 100 ticks in which one actor stands at each `[tick, x]`, or is away for a null. */
function chunkOf(index, ...stands) {
  const poses = stands.flatMap(([tick, x]) => [tick, x === null ? -1 : 0, x, 0, Number.NaN, 0]);
  const [first, last] = [index && index * 100 + 1, index * 100 + 100];
  const chunk = {
    ...{ index, first, last, poses: stands.length, looks: [LOOK], problem: null },
    ...{ tracks: [{ role: "actor", id: "a", start: 0, count: stands.length }], groups: [[0]] },
    ...{ orders: [{ tick: first, groups: [0] }], stages: [], spans: [], plots: [], episodes: [] },
    ...{ marks: [{ tick: last }], assets: [], layers: {}, images: {}, grids: {}, waypoints: [] },
    ...{ is_drawn: true, mismatches: [] },
  };
  return new LoadedChunk(chunk, new Uint8Array(new Float64Array(poses).buffer), noAssets());
}

test("a trail crosses chunks, and breaks at an absence and at a leap", () => {
  const film = new Film({ first_tick: 0, chunk_ticks: 100 });
  film.add(chunkOf(0, [0, 0], [99, 1], [100, 2]), 0);
  film.add(chunkOf(1, [101, 3], [102, null], [104, 4], [105, 5], [106, 50], [107, 51]), 0);
  const moves = (from, to) =>
    trailOf(film.keyframes("a", from, to), "main", 10).map((step) => [step.from.x, step.to.x]);
  expect(moves(90, 107)).toEqual([
    [0, 1],
    [1, 2],
    [2, 3],
    [4, 5],
    [50, 51],
  ]);
  expect(moves(99, 101)).toEqual([
    [1, 2],
    [2, 3],
  ]);
  expect(trailOf(film.keyframes("a", 90, 107), "elsewhere", 10)).toEqual([]);
});

test("film far from the playhead is evicted, and its marks stay", () => {
  const film = new Film({ first_tick: 0, chunk_ticks: 100 }, chunkOf(0, [0, 0]).bytes * 5);
  for (let index = 0; index < 10; index++) film.add(chunkOf(index, [index * 100, 0]), 250);
  const loaded = [...Array(10).keys()].filter((index) => film.chunkAt(index * 100 + 50));
  expect(loaded).toEqual([0, 1, 2, 3, 4]);
  expect(film.marks()).toHaveLength(10);
});

test("a chunk that is not drawn, or not of the verified run, takes nothing from a better one", () => {
  const film = new Film({ first_tick: 0, chunk_ticks: 100 });
  const add = (index, fields) => {
    const loaded = chunkOf(index, [index * 100, 0]);
    Object.assign(loaded.chunk, fields);
    film.add(loaded, 0);
    return loaded;
  };
  const drawn = add(0, { spans: [{ state: "true" }] });
  add(0, { is_drawn: false, lacks_pictures: true });
  add(1, { is_drawn: false, lacks_pictures: true });
  expect([film.chunkAt(150), film.filmedUpTo(), film.drawnUpTo()]).toEqual([null, 200, 100]);
  add(0, { spans: [{ state: "false" }], mismatches: [50] });
  add(1, { marks: [], mismatches: [150] });
  expect(film.chunkAt(50)).toBe(drawn);
  expect([film.spans(), film.mismatches()]).toEqual([[{ state: "true" }], [150]]);
  expect(film.marks()).toHaveLength(2);
});

test("waypoints are thinned evenly to stay within their budget", () => {
  const waypoints = new Waypoints(25);
  const every = (ticks) =>
    [1, 2, 3, 4, 5, 6, 7, 8].map((count) => ({ tick: count * ticks, packed: "x" }));
  for (let index = 0; index < 10; index++) waypoints.add({ index, first: 1, waypoints: every(20) });
  waypoints.add({ index: 9, first: 1, waypoints: every(40) });
  const ticksOf = (index) => waypoints.of(index).map(({ tick }) => tick);
  expect([ticksOf(0), ticksOf(9)]).toEqual([
    [80, 160],
    [80, 160, 240, 320],
  ]);
});

test("a seek starts from the last waypoint before its tick, even in an evicted chunk", () => {
  const film = new Film({ first_tick: 0, chunk_ticks: 100 }, 0);
  const loaded = chunkOf(0, [0, 0]);
  loaded.chunk.waypoints = [19, 39].map((tick) => ({ tick, packed: "" }));
  film.add(loaded, 900);
  expect(film.chunkAt(50)).toBeNull();
  const starts = [19, 20, 39, 100, 101].map((tick) => film.waypointBefore(tick)?.tick);
  expect(starts).toEqual([undefined, 19, 19, 39, undefined]);
});

test("chunks are cut at checkpoints in a reel that starts mid-run", () => {
  const film = new Film({ first_tick: 250, chunk_ticks: 100 });
  expect([250, 300, 301, 400, 401].map((tick) => film.indexOf(tick))).toEqual([0, 0, 1, 1, 2]);
});

test("the clock follows each dt, including none", () => {
  const clock = new Clock({
    first_tick: 0,
    rate: 10,
    paces: [
      [1, 0.1],
      [11, 0],
      [21, 3600],
    ],
  });
  expect([0, 10, 20, 21].map((tick) => clock.label(tick))).toEqual([
    "0:00.0",
    "0:01.0",
    "0:01.0",
    "1:00:01.0",
  ]);
  expect([0.35, 1, 3600, 3601].map((seconds) => clock.tickAt(seconds))).toEqual([3, 20, 20, 21]);
});

test("groups of markers count every marker once, at any zoom", () => {
  const runs = [
    { first: 0, last: 0, count: 1 },
    { first: 5, last: 5, count: 1 },
    { first: 5, last: 5, count: 1 },
    { first: 8, last: 31, count: 2 },
  ];
  for (const ticks of [1, 3, 10, 100]) {
    const counts = new Markers(runs).groups(0, 40, ticks).map((group) => group.count);
    expect(counts.reduce((sum, count) => sum + count)).toBe(51);
  }
  expect(new Markers(runs).groups(0, 9, 10)).toMatchObject([{ first: 0, last: 9, count: 7 }]);
});
