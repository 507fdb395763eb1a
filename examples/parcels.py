"""Scouts find parcels and vans fetch them. The simulator keeps its own logic, and only its messages evolve."""

import math
import random

import evoteam

SCOUTS, VANS = range(3), range(3, 7)


class Parcels(evoteam.StrategyWorld):
    roles = {
        "scout": evoteam.Role(len(SCOUTS), events=["parcel"]),
        "van": evoteam.Role(len(VANS), facts=["errand"], states=["busy", "idle"]),
    }
    metrics = {"fetched": "max"}
    max_steps = 60

    def run(self, seed: int, courier: evoteam.Courier) -> dict[str, float]:
        luck = random.Random(seed)
        places = [(luck.uniform(0, 20), luck.uniform(0, 20)) for _ in [*SCOUTS, *VANS]]
        known: dict[int, list[tuple[float, float]]] = {van: [] for van in VANS}
        fetched = set()
        for _ in range(self.max_steps):
            for scout in SCOUTS:
                if luck.random() < 0.2:
                    places[scout] = (luck.uniform(0, 20), luck.uniform(0, 20))
                    courier.report(scout, "parcel", places[scout])
            for van in (van for van in VANS if known[van]):
                (x, y), errand = places[van], min(known[van], key=lambda parcel: math.dist(parcel, places[van]))
                courier.report(van, "errand", errand)
                if (way := math.dist((x, y), errand)) > 1:
                    places[van] = (x + (errand[0] - x) / way, y + (errand[1] - y) / way)
                else:
                    known[van].remove(errand)
                    fetched.add(errand)

            states = {van: "busy" if known[van] else "idle" for van in VANS}
            for _, van, fact, place, _ in courier.exchange(positions=places, states=states):
                if van in VANS and fact == "parcel":
                    known[van].append(place)
                elif van in VANS and place in known[van]:
                    known[van].remove(place)
        return {"fetched": len(fetched)}


if __name__ == "__main__":
    print(evoteam.evolve(Parcels(), goal="fetched - 0.05*messages"))
