import type { RoomView } from "../python/messages";
import { number } from "../ui/format";

export function RoomPanel({ room, playUrl }: { room: RoomView; playUrl: string }) {
  return (
    <section class="owner-card" aria-label="Room">
      <h2>Room</h2>
      <dl class="facts">
        <div>
          <dt>Play link</dt>
          <dd>
            <a href={playUrl} target="_blank" rel="noopener">
              {playUrl}
            </a>
          </dd>
        </div>
        <div>
          <dt>World</dt>
          <dd>
            <a href="studio/?workshop&host">Edit in the workshop</a>
          </dd>
        </div>
        <div>
          <dt>Players</dt>
          <dd>
            {room.players.length === 0 && "Nobody yet; share the play link."}
            <ul class="owner-players">
              {room.players.map((name, index) => (
                <li key={index} class="pill">
                  {name}
                </li>
              ))}
            </ul>
          </dd>
        </div>
        <div>
          <dt>Tick</dt>
          <dd>
            {number(room.tick)}
            {room.trouble !== null && ", paused"}
          </dd>
        </div>
        <div>
          <dt>Jobs pending</dt>
          <dd>{number(room.jobs_pending)}</dd>
        </div>
      </dl>
    </section>
  );
}
