import type { RoomView } from "../python/messages";
import { number } from "../ui/format";
import { Pairs } from "../ui/pairs";

export function RoomPanel({ room, playUrl }: { room: RoomView; playUrl: string }) {
  const playLink = (
    <a href={playUrl} target="_blank" rel="noopener">
      {playUrl}
    </a>
  );
  const players = (
    <>
      {room.players.length === 0 && "Nobody yet; share the play link."}
      <ul class="wrap-line">
        {room.players.map((name, index) => (
          <li key={index} class="pill">
            {name}
          </li>
        ))}
      </ul>
    </>
  );
  return (
    <section class="stack box" aria-label="Room">
      <h2>Room</h2>
      <Pairs
        pairs={[
          ["Play link", playLink],
          ["World", <a href="studio/?workshop&host">Edit in the workshop</a>],
          ["Players", players],
          ["Tick", number(room.tick) + (room.trouble === null ? "" : ", paused")],
          ["Jobs pending", number(room.jobs_pending)],
        ]}
      />
    </section>
  );
}
