// The entry of the host's page for its owner.
import { signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { Alert } from "../ui/alert";
import { HostPage, Question } from "../ui/host-page";
import { mount } from "../ui/mount";
import { Waiting } from "../ui/waiting";
import { OwnerApi } from "./api";
import { adoptKey, enterKey, forgetKey, ownerKey } from "./key";
import { RecordPanel } from "./record-panel";
import { RoomPanel } from "./room-panel";
import { RoomPoller } from "./room-poller";
import { TakeList } from "./take-list";
import "../styles/owner.css";

const refusal = signal<string | null>(null);

function refuseKey(): void {
  refusal.value = "That is not this host's key.";
  forgetKey();
}

function OwnerPage() {
  const key = ownerKey.value;
  const poller = useMemo(
    () => (key === null ? null : new RoomPoller(new OwnerApi(key), refuseKey)),
    [key],
  );
  useEffect(() => poller?.watch(), [poller]);
  return (
    <HostPage world={poller?.room.value?.world} purpose="Owner">
      {poller ? <Overview poller={poller} /> : <KeyPrompt />}
    </HostPage>
  );
}

function KeyPrompt() {
  return (
    <Question
      title="This page is for the room's owner"
      action="Continue"
      onSubmit={(fields) => enterKey(String(fields.get("key")))}
    >
      <Alert class="note bad" text={refusal.value} />
      <label class="stack field-label">
        Owner's key
        <input type="password" name="key" required autocomplete="off" />
      </label>
      <p class="aside">
        Paste the owner's address that the host printed, or the key alone. It is in{" "}
        <code>owner.key</code> in the host's data folder, unless <code>TICKREEL_OWNER_KEY</code>{" "}
        sets it.
      </p>
    </Question>
  );
}

function Overview({ poller }: { poller: RoomPoller }) {
  const [room, outage] = [poller.room.value, poller.outage.value];
  return (
    <>
      {outage && (
        <p class="wrap-line banner bad" role="alert">
          {outage} This page keeps trying{room && ", and shows what it last knew"}.
        </p>
      )}
      {!outage && room?.trouble && (
        <p class="wrap-line banner warn" role="alert">
          {room.trouble} The room goes on by itself once it can save again.
        </p>
      )}
      {!outage && !room && <Waiting>Asking the host…</Waiting>}
      {room && (
        <div class="owner-layout">
          <div class="stack">
            <RecordPanel poller={poller} room={room} />
            <RoomPanel room={room} playUrl={poller.api.host.href} />
          </div>
          <TakeList poller={poller} room={room} />
        </div>
      )}
    </>
  );
}

adoptKey();
mount(<OwnerPage />);
