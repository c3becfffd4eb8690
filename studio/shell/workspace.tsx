import { signal, useComputed } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { edition } from "../edition";
import { MapPanel } from "../map/panel";
import { Actors } from "../panels/actors";
import { ComparisonPanel } from "../panels/comparison";
import { Console } from "../panels/console";
import { Divergence } from "../panels/divergence";
import { Jobs } from "../panels/jobs";
import { MomentList } from "../panels/moments";
import { ReelFacts, Report } from "../panels/report";
import { Snapshot } from "../panels/snapshot/panel";
import { WatchList } from "../panels/watches";
import { comparison } from "../session/open-reel";
import type { Session } from "../session/session";
import { STATECHART_TAB } from "../session/statecharts";
import type { Viewing } from "../session/viewing";
import { lanesOf } from "../timeline/lanes";
import { Plots } from "../timeline/plots";
import { heightFor, Timeline } from "../timeline/timeline";
import { TickWindow } from "../timeline/window";
import { onDemand } from "../ui/on-demand";
import { Splitter } from "../ui/splitter";
import { Tabs } from "../ui/tabs";
import { Waiting } from "../ui/waiting";
import { VerdictBanner } from "./verdict-banner";

const Statechart = onDemand(() => import("../panels/statechart/panel"));

// The sizes outlast the reel, so that the next one opens in the same layout.
const sizes = { left: signal(264), right: signal(372), bottom: signal<number | null>(null) };

export function Workspace({ session, viewing }: { session: Session; viewing: Viewing }) {
  const { draws, verdict } = session.verification;
  const isLoading = draws.value === null && verdict.value === null;
  const snapshot = () => <Snapshot viewing={viewing} />;
  const lanes = useMemo(() => lanesOf(viewing), []);
  const window = useMemo(() => new TickWindow(viewing.playhead.first, viewing.playhead.last), []);
  const fitting = useComputed(() => heightFor(lanes.value)).value;
  const hasPlots = useComputed(() => !draws.value && viewing.watches.plotted.length > 0).value;
  const hasChart = useComputed(() => viewing.statecharts.value !== null).value;
  const hasPython = edition.python !== "none";
  const [left, right, bottom] = [
    sizes.left.value,
    sizes.right.value,
    sizes.bottom.value ?? fitting,
  ];
  const reel = () => <ReelFacts viewing={viewing} />;
  const compared = comparison.value;
  const panels = {
    ...(compared && {
      Comparison: () => (
        <ComparisonPanel session={session} viewing={viewing} comparison={compared} />
      ),
    }),
    // Without its program, the header is the first thing to know about a reel.
    ...(verdict.value === "unsupported" ? { Reel: reel } : {}),
    ...(draws.value || hasPlots ? { Snapshot: snapshot } : {}),
    ...(hasChart ? { [STATECHART_TAB]: () => <Statechart viewing={viewing} /> } : {}),
    Jobs: () => <Jobs viewing={viewing} />,
    ...(hasPython && draws.value !== null
      ? { Watches: () => <WatchList viewing={viewing} /> }
      : {}),
    ...(edition.openOwnReel
      ? {}
      : { Console: () => <Console session={session} viewing={viewing} /> }),
    Report: () => <Report verification={session.verification} />,
    Reel: reel,
  };
  const style = {
    "--left": `${left}px`,
    "--right": `${right}px`,
    "--bottom": `${bottom}px`,
  };
  return (
    <main class="session">
      <VerdictBanner session={session} viewing={viewing} />
      <div class="workspace" style={style}>
        <div class="area-left">
          <Actors viewing={viewing} />
          <MomentList viewing={viewing} />
        </div>
        <Splitter
          label="Width of the left panel"
          side="left"
          size={left}
          onResize={(size) => (sizes.left.value = size)}
        />
        <div class="area-main">
          {isLoading && <Waiting>Loading the program.</Waiting>}
          {draws.value && <MapPanel viewing={viewing} />}
          {hasPlots && <Plots viewing={viewing} window={window} />}
          {!isLoading && !draws.value && !hasPlots && <Snapshot viewing={viewing} isMain />}
        </div>
        <Splitter
          label="Width of the right panel"
          side="right"
          size={right}
          onResize={(size) => (sizes.right.value = size)}
        />
        <div class="area-right">
          <Divergence viewing={viewing} />
          <Tabs panels={panels} chosen={viewing.tab} lasting="Console" />
        </div>
        <Splitter
          label="Height of the lanes"
          side="bottom"
          size={bottom}
          onResize={(size) => (sizes.bottom.value = size)}
        />
        <Timeline viewing={viewing} window={window} lanes={lanes} />
      </div>
    </main>
  );
}
