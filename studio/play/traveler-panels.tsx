// The panels beside the map, which show the traveler's HUD.
import type { ComponentChildren } from "preact";
import type { Hud, Named } from "../python/messages";
import { Button } from "../ui/buttons";
import { channel, equipOrStow, interact, put, returnToEntry, take } from "./actions";
import { Log } from "./log";
import type { PlayerState } from "./player-state";

interface PanelProps {
  player: PlayerState;
  hud: Hud;
}

export function TravelerPanels({ player }: { player: PlayerState }) {
  const hud = player.hud.value;
  if (hud === null) return <p class="empty">Your satchel shows once you are in the room.</p>;
  const heard = player.heard.value;
  return (
    <fieldset class="fixed traveler-panels" disabled={!player.canAct.value}>
      <Vitals player={player} hud={hud} />
      <Satchel player={player} hud={hud} />
      <Chest player={player} />
      <InReach player={player} hud={hud} />
      {hud.keepsakes.length > 0 && (
        <Panel title="Keepsakes">
          <ul class="wrap-line">
            {hud.keepsakes.map((name, index) => (
              <li key={index} class="pill good titled">
                {name}
              </li>
            ))}
          </ul>
        </Panel>
      )}
      {heard.length > 0 && (
        <Panel title="Heard">
          <Log name="Lines heard" last={heard.at(-1)}>
            {heard.map(({ number, speaker, line }) => (
              <p key={number} class="titled">
                <strong>{speaker}</strong> {line}
              </p>
            ))}
          </Log>
        </Panel>
      )}
    </fieldset>
  );
}

function Panel({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="play-panel" aria-label={title}>
      <h2 class="clip">{title}</h2>
      {children}
    </section>
  );
}

function Vitals({ player, hud }: PanelProps) {
  const { name, cost, channel: channelLeft, cooldown } = hud.ability;
  let state = `${cost} energy`;
  if (channelLeft !== null) state = "channelling";
  else if (cooldown > 0) state = "cooling down";
  return (
    <section class="play-panel" aria-label="Traveler">
      <h2 class="clip">{player.welcome.value?.name}</h2>
      <Gauge name="Health" tone="good" value={hud.health} full={hud.full_health} />
      <Gauge name="Energy" tone="accent" value={hud.energy} full={hud.full_energy} />
      <div class="line">
        <Button
          class="rest ability"
          style={{ "--left": `${100 * (channelLeft ?? cooldown)}%` }}
          onClick={() => channel(player)}
        >
          <span class="clip titled">{name}</span> <span class="aside">{state}</span>
        </Button>
        <Button title="Go back to the entry, and recover" onClick={() => returnToEntry(player)}>
          Return
        </Button>
      </div>
    </section>
  );
}

interface GaugeProps {
  name: string;
  tone: string;
  value: number;
  full: number;
}

function Gauge({ name, tone, value, full }: GaugeProps) {
  return (
    <div class={`line gauge ${tone}`}>
      <span>{name}</span>
      <progress class="thin-bar" aria-label={name} value={value} max={full} />
      <span>{value}</span>
    </div>
  );
}

function Satchel({ player, hud }: PanelProps) {
  const chest = player.chest.value;
  return (
    <Panel title="Satchel">
      {hud.satchel.length === 0 && <p class="aside">Empty. Walk up to an item to pick it up.</p>}
      <ol>
        {hud.satchel.map((item, index) => {
          const isEquipped = item.id === hud.equipped;
          const verb = isEquipped ? "Stow" : "Equip";
          return (
            <li key={item.id} class="line play-row" aria-current={isEquipped}>
              <span class="aside">{index + 1}</span>
              <Name of={item} />
              {chest && (
                <ActionButton verb="Put in" on={item} onClick={() => put(player, chest, item)} />
              )}
              <ActionButton verb={verb} on={item} onClick={() => equipOrStow(player, item)} />
            </li>
          );
        })}
      </ol>
    </Panel>
  );
}

function Chest({ player }: { player: PlayerState }) {
  const chest = player.chest.value;
  if (!chest?.holds) return null;
  return (
    <Panel title={`In ${chest.name}`}>
      {chest.holds.length === 0 && <p class="aside">Nothing. Put in something from the satchel.</p>}
      <ul>
        {chest.holds.map((item) => (
          <li key={item.id} class="line play-row">
            <Name of={item} />
            <ActionButton verb="Take" on={item} onClick={() => take(player, chest, item)} />
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function InReach({ player, hud }: PanelProps) {
  return (
    <Panel title="In reach">
      {hud.targets.length === 0 && <p class="aside">Nothing. Walk up to something.</p>}
      <ul>
        {hud.targets.map((target) => (
          <li
            key={target.id}
            class="line play-row"
            aria-current={target.id === player.target.value?.id}
          >
            <Name of={target} />
            <ActionButton verb={target.verb} on={target} onClick={() => interact(player, target)} />
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function Name({ of: { name } }: { of: Named }) {
  return (
    <span class="rest clip titled" title={name}>
      {name}
    </span>
  );
}

function ActionButton({ verb, on, onClick }: { verb: string; on: Named; onClick(): void }) {
  return (
    <Button aria-label={`${verb} ${on.name}`} onClick={onClick}>
      {verb}
    </Button>
  );
}
