import { useComputed, useSignalEffect } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { MapPanel } from "../map/panel";
import { Actors } from "../panels/actors";
import { CallsPanel } from "../panels/calls/panel";
import { Divergence } from "../panels/divergence";
import { MomentList } from "../panels/moments";
import { Snapshot } from "../panels/snapshot/panel";
import { PanelTabs } from "../panels/tabs";
import { wantsPlayer } from "../player/mode";
import { Player } from "../player/player";
import { ScreenPanel } from "../screen/panel";
import type { Session } from "../session/session";
import type { Viewing } from "../session/viewing";
import { lanesOf } from "../timeline/lanes";
import { Plots } from "../timeline/plots";
import { Timeline } from "../timeline/timeline";
import { TickWindow } from "../timeline/window";
import { TranscriptPanel } from "../transcript/panel";
import { IconButton } from "../ui/buttons";
import { mediaSignal } from "../ui/media";
import { Splitter } from "../ui/splitter";
import { Waiting } from "../ui/waiting";
import { isSnapshotApart, sizes } from "./arrangement";
import { isHelpOpen } from "./keys";
import { LiveBanner } from "./live";
import { VerdictBanner } from "./verdict-banner";

// Four columns would leave the picture too little room. A phone stacks them all instead.
const hasThreeColumns = mediaSignal("(760px < width < 1600px) and (height > 480px)");

export function Workspace({ session, viewing }: { session: Session; viewing: Viewing }) {
  const { draws, verdict } = session.verification;
  const isLoading = draws.value === null && verdict.value === null;
  const lanes = useMemo(() => lanesOf(viewing), []);
  const window = useMemo(() => new TickWindow(viewing.playhead.first, viewing.playhead.last), []);
  useSignalEffect(() => window.grow(viewing.playhead.last));
  const screen = viewing.hasScreen.value ? viewing.screen : null;
  const hasMap = viewing.hasMap.value || screen !== null;
  const hasCalls = viewing.calls.list.leads && !hasMap;
  const hasText = session.verification.transcript.hasLines.value && !hasMap && !hasCalls;
  const hasMainView = viewing.hasMainView.value;
  const hasPlots = useComputed(() => viewing.curves.value.length > 0).value && !hasMainView;
  const main = (
    <div class="fill area-main">
      {isLoading && !hasCalls && <Waiting>Loading the program.</Waiting>}
      {hasCalls && <CallsPanel viewing={viewing} isMain />}
      {hasText && <TranscriptPanel viewing={viewing} />}
      {screen && <ScreenPanel viewing={viewing} filming={screen} />}
      {hasMap && !screen && <MapPanel viewing={viewing} />}
      {!isLoading && hasPlots && <Plots viewing={viewing} window={window} />}
      {!isLoading && !hasMainView && !hasPlots && <Snapshot viewing={viewing} isMain />}
    </div>
  );
  if (wantsPlayer.value) return <Player {...{ session, viewing }}>{main}</Player>;
  const hasSnapshot = hasMainView || hasPlots;
  const isApart = hasSnapshot && isSnapshotApart.value;
  const hasLeft = !(isApart && hasThreeColumns.value);
  const moments = (
    <>
      <Actors viewing={viewing} />
      <MomentList viewing={viewing} />
    </>
  );
  const style = {
    "--left": `${sizes.left.value}px`,
    "--right": `${sizes.right.value}px`,
    "--snapshot": `${sizes.snapshot.value}px`,
    "--bottom": sizes.bottom.value === null ? undefined : `min(${sizes.bottom.value}px, 70%)`,
  };
  return (
    <main class="fill">
      <LiveBanner viewing={viewing} />
      <VerdictBanner session={session} viewing={viewing} />
      <div class="workspace" style={style}>
        {hasLeft && <div class="fill area-left">{moments}</div>}
        {hasLeft && <Splitter label="Width of the left panel" side="left" size={sizes.left} />}
        {main}
        {isApart && (
          <div class="area-snapshot">
            <Splitter label="Width of the snapshot" side="right" size={sizes.snapshot} />
            <Snapshot viewing={viewing} isMain />
          </div>
        )}
        <Splitter label="Width of the right panel" side="right" size={sizes.right} />
        <div class="fill area-right">
          <Divergence viewing={viewing} reel={session.source.name} />
          <PanelTabs
            session={session}
            viewing={viewing}
            hasSnapshot={hasSnapshot && !isApart}
            moments={!hasLeft && moments}
            hasCalls={!hasCalls}
            hasTranscript={!hasText && session.verification.transcript.hasLines.value}
          >
            {hasSnapshot && <ApartButton viewing={viewing} />}
          </PanelTabs>
        </div>
        <Splitter label="Height of the lanes" side="bottom" size={sizes.bottom} />
        <Timeline
          viewing={viewing}
          window={window}
          lanes={lanes}
          onHelp={() => (isHelpOpen.value = true)}
        />
      </div>
    </main>
  );
}

function ApartButton({ viewing: { tab } }: { viewing: Viewing }) {
  const toggle = () => {
    isSnapshotApart.value = !isSnapshotApart.value;
    if (isSnapshotApart.value && (tab.value ?? "Snapshot") === "Snapshot") tab.value = "Watches";
  };
  return (
    <IconButton
      icon="columns"
      label="Keep the state beside the tabs"
      aria-pressed={isSnapshotApart.value}
      onClick={toggle}
    />
  );
}
