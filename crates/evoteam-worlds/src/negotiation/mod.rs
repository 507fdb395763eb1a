//! Negotiation: each agent owns a hole, and may pay another to fill it. See `docs/worlds`.

mod accounts;
mod arena;
mod solo;

use evoteam_core::program::{Port, Primitive, Semantics};
use evoteam_core::settings::Document;
use evoteam_core::{Metric, Result, World, WorldKind, settings};

use crate::grid::{Grid, GridWorld, Legend, Map, MapFormat, add_messages};
use crate::tiles::{self, ProgressMeasure};
use arena::{ACCEPTANCE, Negotiation, OFFER, REJECTION, TOPICS};

/// This world's entry in the registry.
pub const KIND: WorldKind = WorldKind {
    name: "negotiation",
    about: "A Tile World in which each agent owns a hole, and can pay another to fill it (Iba 19.5.2)",
    build,
};

settings! {
    /// What can be set in negotiation alone.
    pub struct NegotiationSettings {
        /// Whether agents can propose, accept and reject deals.
        commands: bool = true;
        /// What counts when time runs out: tiles brought nearer to "holes", or "agents" nearer to tiles (eq. 19.3).
        progress: ProgressMeasure = ProgressMeasure::Holes;
        /// What its filled hole is worth to each agent. If empty, the fewest moves in which it could fill it alone.
        solo_costs: Vec<u32> = Vec::new();
    }
}

const FORMAT: MapFormat = MapFormat {
    default: "three-holes",
    legend: Legend {
        goals: true,
        marks: "t",
        words: "`#` for walls, `.` for floor, `0` to `9` for starts, `a` to `j` for their holes and `T` for tiles",
        check: tiles::check,
    },
    populate: |_, _| {
        Err("is empty: mark starts with `0` to `9`, their holes with `a` to `j` and tiles with `T`".to_owned())
    },
};

/// Makes the world from the `[world]` and `[channel]` tables of an experiment.
fn build(document: &mut Document) -> Result<Box<dyn World>> {
    let own: NegotiationSettings = document.read("world")?;
    let grid = Grid::read(document, &FORMAT, 0)?;
    let costs = |(number, map): (usize, &Map)| {
        let costs = match (own.solo_costs.len(), map.starts.len()) {
            (0, agents) => (0..agents).map(|agent| solo::cost(map, agent)).collect(),
            (given, agents) if given == agents => Ok(own.solo_costs.clone()),
            (given, agents) => Err(format!("has {agents} agents, but world.solo_costs has {given} numbers")),
        };
        costs.map_err(|fault| grid.maps.error(document, number, &fault))
    };
    let solo_costs = grid.maps.iter().enumerate().map(costs).collect::<Result<_>>()?;

    let mut vocabulary = tiles::vocabulary(&grid);
    add_messages(&mut vocabulary, commands(&grid), own.commands);
    let mut metrics = tiles::metrics();
    let gain = |name: &str, about: &str| Metric { more_is_better: true, ..Metric::cost(name, about) };
    metrics.push(gain("deals", "deals whose hole was filled"));
    for agent in 0..grid.most_agents() {
        let about = format!("agent {agent}'s rewards less its moves and payments");
        metrics.push(gain(&format!("utility{agent}"), &about).signed());
    }
    let spec = grid.spec(vocabulary, TOPICS, metrics, tiles::BASELINES);
    Ok(GridWorld::boxed(spec, grid, Negotiation { progress: own.progress, solo_costs }))
}

/// Table 19.5. Rank 0 does nothing, and is there for Table 19.6.
fn commands(grid: &Grid) -> Vec<Primitive> {
    let mut commands = Vec::new();
    for address in grid.addresses() {
        let port = |kind| Port::new(kind, address.index);
        for (name, semantics, parameter, does) in [
            (
                "Propose",
                Semantics::Post(port(OFFER), Some(tiles::tile_sensor())),
                Some(0.0..=1.0),
                "Offers a share, for filling this agent's hole, to",
            ),
            (
                "Accept",
                Semantics::Do(port(ACCEPTANCE), tiles::hole_sensor()),
                None,
                "Takes over the hole of a standing offer from",
            ),
            ("Reject", Semantics::Do(port(REJECTION), tiles::tile_sensor()), None, "Deletes a standing offer from"),
        ] {
            let command = Primitive::on_vectors(format!("{name}_{}", address.text), 0, semantics)
                .about(format!("{does} {}.", address.whom));
            commands.push(Primitive { parameter, ..command.weighted(address.weight) });
        }
    }
    commands
}
