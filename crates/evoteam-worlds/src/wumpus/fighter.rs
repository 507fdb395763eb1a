//! Fighters: they kill the wumpuses that they are told of.

use evoteam_core::strategy::Delivery;

use super::beliefs::{Beliefs, Marks};
use super::cave::{Cell, Spot, Walk};
use super::facts::{self, FIGHTER_GOAL, FIGHTER_ROOM, SAFE_ROOM, WUMPUS};
use super::scene::{NEVER, Scene};

// The values of the fact `fighter_goal`.
const LOOK_FOR_WUMPUS: usize = 0;
const KILL_WUMPUS: usize = 1;

#[derive(Clone, Debug, Default)]
pub struct Fighter {
    id: usize,
    rooms: Beliefs,
    /// The room of the wumpus that it is after.
    target: Option<usize>,
    /// The room of a kill in its last turn.
    to_report: Option<usize>,
}

impl Fighter {
    pub fn reset(&mut self, id: usize, scene: &mut Scene) {
        (self.id, self.target, self.to_report) = (id, None, None);
        self.rooms.reset(scene.cave.rooms());
        scene.courier.assume(id, FIGHTER_GOAL, LOOK_FOR_WUMPUS);
    }

    /// Takes a turn, and gives the next step in which it will do more than walk on, unless news comes.
    pub fn turn(&mut self, step: u32, scene: &mut Scene) -> u32 {
        let spot = scene.spot(self.id, step);
        if let Some(room) = self.to_report.take() {
            scene.courier.update(self.id, SAFE_ROOM, room);
        }
        let prey = self.choose(&spot, scene);
        self.aim(prey.map(|(room, _)| room), scene);
        scene.communicate(self.id, step, spot.cell, facts::fighter_states(spot.room.is_some()));

        let body = &mut scene.bodies[self.id];
        body.set_out(Walk::stay(spot.cell, step), step);
        let Some((room, wumpus)) = prey else { return NEVER };
        if spot.cell.moves_to(wumpus) <= 1 {
            (scene.alive[room], self.to_report) = (false, Some(room));
            self.rooms.mark(room, |marks| &mut marks.safe);
            body.kills += 1;
            return step + 1;
        }
        body.walk = Walk::new(spot.cell, scene.cave.route(&spot, room, wumpus), step);
        // It shoots from the cell before the wumpus.
        body.walk.ends - 1
    }

    /// The room and cell of the nearest wumpus that it does not know to be dead.
    fn choose(&mut self, spot: &Spot, scene: &Scene) -> Option<(usize, Cell)> {
        loop {
            let room = scene.cave.nearest(spot, self.rooms.rooms(Marks::threatened))?;
            let wumpus = scene.layout.wumpuses[room]?;
            if scene.alive[room] || spot.cell.moves_to(wumpus) > 1 {
                return Some((room, wumpus));
            }
            self.rooms.mark(room, |marks| &mut marks.safe);
        }
    }

    fn aim(&mut self, target: Option<usize>, scene: &mut Scene) {
        if target == self.target {
            return;
        }
        if let Some(room) = std::mem::replace(&mut self.target, target) {
            scene.hunters.leave(room);
        }
        scene.courier.update(self.id, FIGHTER_GOAL, if target.is_some() { KILL_WUMPUS } else { LOOK_FOR_WUMPUS });
        if let Some(room) = target {
            scene.hunters.join(room);
            scene.courier.update(self.id, FIGHTER_ROOM, room);
        }
    }

    /// Takes news in, and says whether it may change what the fighter does in its next turn.
    pub fn hear(&mut self, news: &Delivery<usize>) -> bool {
        match news.fact {
            WUMPUS => self.rooms.mark(news.value, |marks| &mut marks.danger),
            SAFE_ROOM => {
                self.rooms.mark(news.value, |marks| &mut marks.safe);
                self.target == Some(news.value)
            }
            _ => false,
        }
    }
}
