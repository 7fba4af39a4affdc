"""The paper's model on the trueskill package: no draws, no drift, and dummies that barely vary."""

import trueskill


def learn(
    rows: list[dict[str, str]], faults: list[bool], backend: str | None = None
) -> dict[tuple[str, str], tuple[float, float]]:
    """Gives the mean and deviation of each service and state."""
    rules = trueskill.TrueSkill(mu=0, sigma=1, beta=0.5, tau=0, draw_probability=0, backend=backend)
    dummy = rules.create_rating(0, 1e-6)
    players: dict[tuple[str, str], trueskill.Rating] = {}
    for states, fault in zip(rows, faults, strict=True):
        active = list(states.items())
        team = [players.get(state) or rules.create_rating() for state in active]
        rated, _ = rules.rate([team, [dummy] * len(team)], ranks=[0, 1] if fault else [1, 0])
        players.update(zip(active, rated, strict=True))
    return {state: (float(player.mu), float(player.sigma)) for state, player in players.items()}
