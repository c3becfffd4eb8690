import { signal } from "@preact/signals";
import { MapPanel } from "../map/map-panel";
import type { Session } from "../model/session";
import type { Viewing } from "../model/viewing";
import { Timeline } from "../timeline/timeline";
import { Splitter } from "../ui/splitter";
import { Tabs } from "../ui/tabs";
import { Actors } from "./actors";
import { Banner } from "./banner";
import { Divergence } from "./divergence";
import { Jobs } from "./jobs";
import { MomentList } from "./moment-list";
import { Waiting } from "./opening";
import { ReelFacts, Report } from "./report";
import { Snapshot } from "./snapshot";

// The sizes outlast the reel, so that the next one opens in the same layout.
const sizes = {
  left: signal(264),
  right: signal(372),
  bottom: signal(innerHeight > 820 ? 272 : 196),
};

export function Workspace({ session, viewing }: { session: Session; viewing: Viewing }) {
  const { draws, verdict } = session.verification;
  const isLoading = draws.value === null && verdict.value === null;
  const snapshot = () => <Snapshot viewing={viewing} />;
  const panels = {
    ...(draws.value ? { Snapshot: snapshot } : {}),
    Jobs: () => <Jobs viewing={viewing} />,
    Report: () => <Report verification={session.verification} />,
    Reel: () => <ReelFacts viewing={viewing} />,
  };
  const style = {
    "--left": `${sizes.left.value}px`,
    "--right": `${sizes.right.value}px`,
    "--bottom": `${sizes.bottom.value}px`,
  };
  return (
    <main class="session">
      <Banner session={session} viewing={viewing} />
      <div class="workspace" style={style}>
        <div class="area-left">
          <Actors viewing={viewing} />
          <MomentList viewing={viewing} />
        </div>
        <Splitter label="Width of the left panel" side="left" size={sizes.left} />
        <div class="area-main">
          {isLoading && <Waiting>Loading the program.</Waiting>}
          {draws.value && <MapPanel viewing={viewing} />}
          {!isLoading && !draws.value && snapshot()}
        </div>
        <Splitter label="Width of the right panel" side="right" size={sizes.right} />
        <div class="area-right">
          <Divergence viewing={viewing} />
          <Tabs panels={panels} />
        </div>
        <Splitter label="Height of the lanes" side="bottom" size={sizes.bottom} />
        <Timeline viewing={viewing} />
      </div>
    </main>
  );
}
