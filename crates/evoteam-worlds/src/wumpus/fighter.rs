//! Fighters: they kill the wumpuses that they are told of.

use evoteam_core::strategy::Delivery;

use super::beliefs::{Beliefs, RoomSets};
use super::cave::{CaveCell, Location, TimedRoute};
use super::facts::{self, FIGHTER_GOAL, FIGHTER_ROOM, SAFE_ROOM, WUMPUS};
use super::state::{CaveState, NEVER};

// The values of the fact `fighter_goal`.
const LOOK_FOR_WUMPUS: usize = 0;
const KILL_WUMPUS: usize = 1;

#[derive(Clone, Debug, Default)]
pub struct Fighter {
    id: usize,
    rooms: Beliefs,
    /// The room of the wumpus that the fighter is after.
    target: Option<usize>,
    /// The room of a kill in the fighter's last turn.
    to_report: Option<usize>,
}

impl Fighter {
    pub fn reset(&mut self, id: usize, state: &mut CaveState) {
        (self.id, self.target, self.to_report) = (id, None, None);
        self.rooms.reset(state.cave.rooms());
        state.courier.assume(id, FIGHTER_GOAL, LOOK_FOR_WUMPUS);
    }

    /// Takes a turn, and gives the next step in which the agent does more than walk on, unless a fact arrives.
    pub fn turn(&mut self, step: u32, state: &mut CaveState) -> u32 {
        let location = state.location(self.id, step);
        if let Some(room) = self.to_report.take() {
            state.courier.update(self.id, SAFE_ROOM, room);
        }
        let prey = self.choose(&location, state);
        self.aim(prey.map(|(room, _)| room), state);
        state.communicate(self.id, step, location.cell, facts::fighter_states(location.room.is_some()));

        let activity = &mut state.agents[self.id];
        activity.set_out(TimedRoute::stay(location.cell, step));
        let Some((room, wumpus)) = prey else { return NEVER };
        if location.cell.moves_to(wumpus) <= 1 {
            (state.alive[room], self.to_report) = (false, Some(room));
            self.rooms.mark(room, |sets| &mut sets.safe);
            activity.kills += 1;
            return step + 1;
        }
        activity.walk = TimedRoute::new(location.cell, state.cave.route(&location, room, wumpus), step);
        // It shoots from the cell before the wumpus.
        activity.walk.ends - 1
    }

    /// The room and cell of the nearest wumpus that it does not know to be dead.
    fn choose(&mut self, location: &Location, state: &CaveState) -> Option<(usize, CaveCell)> {
        loop {
            let room = state.cave.nearest(location, self.rooms.rooms(RoomSets::threatened))?;
            let wumpus = state.placement.wumpuses[room]?;
            if state.alive[room] || location.cell.moves_to(wumpus) > 1 {
                return Some((room, wumpus));
            }
            self.rooms.mark(room, |sets| &mut sets.safe);
        }
    }

    fn aim(&mut self, target: Option<usize>, state: &mut CaveState) {
        if target == self.target {
            return;
        }
        if let Some(room) = std::mem::replace(&mut self.target, target) {
            state.hunters.leave(room);
        }
        state.courier.update(self.id, FIGHTER_GOAL, if target.is_some() { KILL_WUMPUS } else { LOOK_FOR_WUMPUS });
        if let Some(room) = target {
            state.hunters.join(room);
            state.courier.update(self.id, FIGHTER_ROOM, room);
        }
    }

    /// Receives a fact, and says whether it may change what the fighter does in its next turn.
    pub fn hear(&mut self, delivery: &Delivery<usize>) -> bool {
        match delivery.fact {
            WUMPUS => self.rooms.mark(delivery.value, |sets| &mut sets.danger),
            SAFE_ROOM => {
                self.rooms.mark(delivery.value, |sets| &mut sets.safe);
                self.target == Some(delivery.value)
            }
            _ => false,
        }
    }
}
