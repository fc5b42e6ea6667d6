// Steadying live answers. Among many frames a stranger will pass now and then, and one frame must not name them.

const FRAMES = 5;
const VOTES = 3;

/** `matches` with the names that most of their last frames gave. `before` is the previous result. */
export function steady(matches, before) {
  const unclaimed = new Set(before);
  return matches
    .filter((match) => match.box && match.outcome !== "not_a_face")
    .map(({ box, name: seen }) => {
      const earlier = [...unclaimed].find((face) => holdsCentre(face.box, box));
      unclaimed.delete(earlier);
      const votes = [...(earlier?.votes ?? []), seen].slice(-FRAMES);
      const name = votes.find((vote) => vote && votes.filter((other) => other === vote).length >= VOTES) ?? null;
      return { box, votes, name, outcome: name ? "known" : "unknown" };
    });
}

function holdsCentre([x, y, width, height], [left, top, across, down]) {
  return Math.abs(left + across / 2 - x - width / 2) < width / 2 && Math.abs(top + down / 2 - y - height / 2) < height / 2;
}
