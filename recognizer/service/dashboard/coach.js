// The watched person's posture, count, progress and form, to be read from across the room.

import { on } from "./daemon.js";
import { $, percent, write } from "./dom.js";
import { onWatchedView } from "./watching.js";

const NOTHING = "–";

function show(person) {
  const { body, label, latest, count, posture, progress, match, extent } = person ?? {};
  write($("coach-who"), person ? `Person ${body}` : "Nobody");
  write($("coach-posture"), posture ?? NOTHING);
  write($("coach-label"), latest ?? NOTHING);
  $("coach-label").style.setProperty("--letters", latest?.length ?? 1);
  write($("coach-count"), person ? String(count) : NOTHING);
  $("coach").classList.toggle("acting", Boolean(latest) && label === latest);
  $("coach-progress").value = latest ? progress[latest] : 0;
  for (const [name, share] of Object.entries({ match, extent })) {
    write($(`coach-${name}`), Number.isFinite(share) ? percent(share) : NOTHING);
  }
}

function enlarge(wanted) {
  $("viewer").classList.toggle("large", wanted);
  write($("enlarge"), wanted ? "Close" : "Large view");
}

onWatchedView(({ person }) => show(person));
on("offline", () => show(null));
$("enlarge").onclick = () => enlarge(!$("viewer").classList.contains("large"));
addEventListener("keydown", ({ key }) => key === "Escape" && enlarge(false));
