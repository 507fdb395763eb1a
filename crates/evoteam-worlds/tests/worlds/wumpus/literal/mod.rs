//! The Wumpus World as its rules read: every agent takes every turn. Only the layout and the radio's luck are shared.

mod grid;

use std::collections::BTreeSet;

use evoteam_core::comm::{Channel, Fate, Hop, Radio};
use evoteam_worlds::wumpus::{Placement, WumpusSettings};

pub use grid::Grid;
use grid::{Ground, Point};

/// The paper's (IS, RT, R, T).
pub type Tuple = [usize; 4];

const ROUTE: [Point; 4] = [(5, 16), (5, 5), (16, 5), (16, 16)];
/// The goal with which carriers and fighters start: ExploreRoom, or LookForWumpus.
const FIRST_GOAL: usize = 0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Task {
    Approach,
    /// With the corners of the route that have been reached.
    Search(usize),
    Fetch,
    Deliver,
    #[default]
    Idle,
}

#[derive(Default)]
struct Agent {
    at: Point,
    task: Task,
    goal: usize,
    goal_room: Option<usize>,
    holding: bool,
    target: Option<usize>,
    killed: Option<usize>,

    searched: Vec<bool>,
    empty: Vec<bool>,
    danger: Vec<bool>,
    safe: Vec<bool>,
    known: BTreeSet<usize>,
    ever_known: BTreeSet<usize>,
    found: BTreeSet<usize>,
    peers: Vec<(usize, Option<usize>)>,

    /// For each tuple, the values of a multi-valued fact since its last interval, or the last single value sent.
    kept: Vec<Vec<usize>>,
    /// Moves, pick-ups, drops, shots and messages.
    counts: [u32; 5],
    load: u32,
}

impl Agent {
    fn candidate(&self, room: usize) -> bool {
        room != 0 && !self.searched[room] && !self.empty[room] && (!self.danger[room] || self.safe[room])
    }

    fn claimed(&self, room: usize) -> bool {
        self.peers.contains(&(FIRST_GOAL, Some(room)))
    }

    fn approach_lapses(&self, room: usize) -> bool {
        let unclaimed = |room| self.candidate(room) && !self.claimed(room);
        !self.candidate(room) || self.claimed(room) && (!self.known.is_empty() || (0..self.safe.len()).any(unclaimed))
    }
}

struct Letter {
    arrives: u32,
    from: usize,
    to: usize,
    instance: usize,
    values: Vec<usize>,
}

pub struct Literal<'a> {
    grid: &'a Grid,
    settings: &'a WumpusSettings,
    tuples: Vec<Tuple>,
    radio: Radio,
    agents: Vec<Agent>,
    gold: Vec<(usize, Point)>,
    lying: BTreeSet<usize>,
    wumpuses: Vec<Option<Point>>,
    alive: Vec<bool>,
    step: u32,
    /// The instances and values of this turn.
    produced: Vec<(usize, usize)>,
    letters: Vec<Letter>,
    duplication: [u32; 2],
}

fn apart(a: Point, b: Point) -> i32 {
    (a.0 - b.0).abs() + (a.1 - b.1).abs()
}

fn variance(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / values.len() as f64
}

impl<'a> Literal<'a> {
    pub fn new(
        grid: &'a Grid,
        settings: &'a WumpusSettings,
        channel: Channel,
        tuples: &[Tuple],
        layout: &Placement,
    ) -> Self {
        let mut tuples = tuples.to_vec();
        if !tuples.iter().any(|tuple| tuple[..2] == [4, 2]) {
            tuples.push([4, 2, 1, 1]);
        }
        tuples.sort();
        let nothing = vec![false; settings.rooms];
        let agent = |at| Agent {
            at,
            searched: nothing.clone(),
            empty: nothing.clone(),
            danger: nothing.clone(),
            safe: nothing.clone(),
            peers: vec![(FIRST_GOAL, None); settings.carriers],
            kept: tuples
                .iter()
                .map(|tuple| if matches!(tuple[0], 1 | 6) { vec![FIRST_GOAL] } else { vec![] })
                .collect(),
            ..Agent::default()
        };
        assert!(layout.starts.iter().all(|cell| grid.ground((cell.x, cell.y)) == Ground::Hallway));
        assert!(layout.gold.iter().all(|&(room, cell)| room != 0 && grid.room((cell.x, cell.y)) == Some(room)));
        Self {
            grid,
            settings,
            radio: Radio::new(channel, layout.starts.len(), false),
            agents: layout.starts.iter().map(|cell| agent((cell.x, cell.y))).collect(),
            gold: layout.gold.iter().map(|&(room, cell)| (room, (cell.x, cell.y))).collect(),
            lying: (0..layout.gold.len()).collect(),
            wumpuses: layout.wumpuses.iter().map(|cell| cell.map(|cell| (cell.x, cell.y))).collect(),
            alive: layout.wumpuses.iter().map(Option::is_some).collect(),
            step: 0,
            produced: Vec::new(),
            letters: Vec::new(),
            duplication: [0; 2],
            tuples,
        }
    }

    /// The metrics of the episode in which the radio has this seed.
    pub fn run(mut self, seed: u32) -> Vec<f64> {
        self.radio.reset(seed);
        while self.step < self.settings.steps && !self.lying.is_empty() {
            self.step += 1;
            self.deliver();
            for id in 0..self.agents.len() {
                self.produced.clear();
                if id < self.settings.carriers {
                    self.observe(id);
                    self.choose(id);
                    self.communicate(id);
                    self.carry(id);
                } else {
                    self.aim(id);
                    self.communicate(id);
                    self.fight(id);
                }
                if self.lying.is_empty() {
                    break;
                }
            }
        }
        self.metrics()
    }

    fn metrics(&self) -> Vec<f64> {
        let s = self.settings;
        let costs = [s.move_cost, s.pickup_cost, s.drop_cost, s.shoot_cost, s.message_cost];
        let energy = |agent: &Agent| costs.iter().zip(agent.counts).map(|(cost, count)| cost * f64::from(count)).sum();
        let energies: Vec<f64> = self.agents.iter().map(energy).collect();
        let loads: Vec<f64> = self.agents.iter().map(|agent| agent.load.into()).collect();
        let total = |kind: usize| self.agents.iter().map(|agent| f64::from(agent.counts[kind])).sum();
        vec![
            energies.iter().sum(),
            self.step.into(),
            total(0),
            total(4),
            variance(&energies),
            variance(&loads[..s.carriers]),
            variance(&loads[s.carriers..]),
            self.duplication[0].into(),
            self.duplication[1].into(),
            self.lying.is_empty().into(),
        ]
    }

    fn observe(&mut self, id: usize) {
        let Some(room @ 1..) = self.grid.room(self.agents[id].at) else { return };
        let searching = |other: &&Agent| matches!(other.task, Task::Search(_)) && other.goal_room == Some(room);
        let searchers = self.agents.iter().filter(searching).count();
        let (me, here) = (&mut self.agents[id], |piece: &usize| self.gold[*piece].0 == room);
        if self.alive[room] {
            if !me.danger[room] {
                self.produced.push((4, room));
            }
            me.danger[room] = true;
            return;
        }
        me.safe[room] = true;
        if me.task == Task::Approach && me.goal_room == Some(room) && !me.approach_lapses(room) {
            me.task = Task::Search(0);
            self.duplication[0] += u32::from(searchers == 1);
        }
        if me.task == Task::Search(ROUTE.len()) {
            me.searched[room] = true;
            me.found = self.lying.iter().copied().filter(here).collect();
            me.known.retain(|piece| !here(piece));
            me.known.extend(&me.found);
            me.ever_known.extend(&me.found);
        }
        if me.holding {
            let leaving = me.found.intersection(&me.known).filter(|piece| here(piece));
            self.produced.extend(leaving.map(|&piece| (3, piece)));
            me.found.clear();
        }
        if me.searched[room] && !me.known.iter().any(here) && !me.empty[room] {
            me.empty[room] = true;
            self.produced.push((5, room));
        }
    }

    fn choose(&mut self, id: usize) {
        let me = &self.agents[id];
        let has_gold = |room: usize| me.known.iter().any(|&piece| self.gold[piece].0 == room);
        let room = me.goal_room.unwrap_or(0);
        let lapses = match me.task {
            Task::Approach => me.approach_lapses(room),
            Task::Search(_) => me.searched[room] || me.empty[room],
            Task::Fetch => !has_gold(room),
            Task::Deliver | Task::Idle => true,
        };
        let (task, goal, room) = if me.holding {
            (Task::Deliver, 2, 0)
        } else if !lapses {
            return;
        } else if let Some(room) = self.grid.nearest(me.at, has_gold) {
            (Task::Fetch, 1, room)
        } else {
            let unclaimed = self.grid.nearest(me.at, |room| me.candidate(room) && !me.claimed(room));
            let any = unclaimed.or_else(|| self.grid.nearest(me.at, |room| me.candidate(room)));
            any.map_or((Task::Idle, FIRST_GOAL, room), |room| (Task::Approach, FIRST_GOAL, room))
        };
        self.agents[id].task = task;
        self.set_goal(id, 1, goal, Some(room));
    }

    /// The goal is the instance `instance`, and the goal room the next.
    fn set_goal(&mut self, id: usize, instance: usize, goal: usize, room: Option<usize>) {
        let me = &mut self.agents[id];
        if me.goal != goal {
            me.goal = goal;
            self.produced.push((instance, goal));
        }
        if let Some(room) = room.filter(|_| room != me.goal_room) {
            me.goal_room = Some(room);
            self.produced.push((instance + 1, room));
        }
    }

    fn carry(&mut self, id: usize) {
        let (me, grid) = (&mut self.agents[id], self.grid);
        let (before, room) = (me.at, me.goal_room.unwrap());
        match me.task {
            Task::Deliver if me.at == grid.entry(0) => {
                me.holding = false;
                me.counts[2] += 1;
            }
            Task::Fetch if grid.room(me.at) == Some(room) => {
                let pieces = me.known.iter().copied().filter(|&piece| self.gold[piece].0 == room);
                let piece = pieces.min_by_key(|&piece| apart(me.at, self.gold[piece].1)).unwrap();
                me.at = grid.advance(me.at, room, self.gold[piece].1);
                if me.at == before {
                    me.known.remove(&piece);
                    me.holding = self.lying.remove(&piece);
                    me.counts[1] += 1;
                    me.load += u32::from(me.holding);
                    self.duplication[0] += u32::from(!me.holding);
                }
            }
            Task::Approach | Task::Deliver | Task::Fetch => me.at = grid.advance(me.at, room, grid.entry(room)),
            Task::Search(reached) => {
                let corner = grid.inside(room, ROUTE[reached]);
                me.at = grid.advance(me.at, room, corner);
                me.task = Task::Search(reached + usize::from(me.at == corner));
            }
            Task::Idle => me.at.1 += i32::from(grid.room(me.at).is_some_and(|room| self.alive[room])),
        }
        me.counts[0] += u32::from(me.at != before);
    }

    fn aim(&mut self, id: usize) {
        let me = &mut self.agents[id];
        self.produced.extend(me.killed.take().map(|room| (8, room)));
        let target = loop {
            match self.grid.nearest(me.at, |room| me.danger[room] && !me.safe[room]) {
                Some(room) if !self.alive[room] && apart(me.at, self.wumpuses[room].unwrap()) <= 1 => {
                    me.safe[room] = true
                }
                target => break target,
            }
        };
        if target.is_some() && target != me.target {
            self.duplication[1] += u32::from(self.agents.iter().filter(|other| other.target == target).count() == 1);
        }
        self.agents[id].target = target;
        self.set_goal(id, 6, target.is_some().into(), target);
    }

    fn fight(&mut self, id: usize) {
        let me = &mut self.agents[id];
        let Some(room) = me.target else { return };
        let wumpus = self.wumpuses[room].unwrap();
        if apart(me.at, wumpus) <= 1 {
            (self.alive[room], me.safe[room], me.killed) = (false, true, Some(room));
            me.counts[3] += 1;
            me.load += 1;
        } else {
            me.at = self.grid.advance(me.at, room, wumpus);
            me.counts[0] += 1;
        }
    }

    fn is_in_state(&self, id: usize, state: usize) -> bool {
        let (room, gold) = (self.grid.room(self.agents[id].at).is_some(), self.agents[id].holding);
        if id >= self.settings.carriers {
            return [!room, room][state - 11];
        }
        [!room && !gold, !room && gold, !room, room && !gold, room && gold, room, !gold, gold][state - 11]
    }

    fn communicate(&mut self, id: usize) {
        for row in 0..self.tuples.len() {
            let [instance, role, count, timing] = self.tuples[row];
            if (instance <= 5) != (id < self.settings.carriers) {
                continue;
            }
            let fresh = self.produced.iter().filter(|produced| produced.0 == instance).map(|produced| produced.1);
            let due = (self.step as usize).is_multiple_of(timing);
            let values: Vec<usize> = match (timing, instance) {
                (1, _) => fresh.collect(),
                (11.., _) => fresh.filter(|_| self.is_in_state(id, timing)).collect(),
                (_, 1 | 2 | 6 | 7) => {
                    let me = &mut self.agents[id];
                    let latest = if matches!(instance, 1 | 6) { Some(me.goal) } else { me.goal_room };
                    if !due || me.kept[row] == latest.as_slice() {
                        continue;
                    }
                    me.kept[row] = latest.as_slice().to_vec();
                    me.kept[row].clone()
                }
                _ => {
                    let kept = &mut self.agents[id].kept[row];
                    kept.extend(fresh);
                    if due { std::mem::take(kept) } else { Vec::new() }
                }
            };
            if !values.is_empty() {
                self.send(id, instance, role, count, values);
            }
        }
        self.deliver();
    }

    fn send(&mut self, from: usize, instance: usize, role: usize, count: usize, values: Vec<usize>) {
        let (carriers, at) = (self.settings.carriers, self.agents[from].at);
        let distance2 = |to: usize| (self.agents[to].at.0 - at.0).pow(2) + (self.agents[to].at.1 - at.1).pow(2);
        let members = if role == 1 { 0..carriers } else { carriers..self.agents.len() };
        let mut recipients: Vec<_> = members.filter(|&to| to != from).map(|to| (distance2(to), to)).collect();
        recipients.sort();
        for (distance2, to) in recipients.into_iter().take(count) {
            let (step, topic, distance2) = (self.step, instance as u16 - 1, distance2.into());
            let fate = self.radio.send(Hop { step, from: from as u32, to: to as u32, topic, repeat: 0, distance2 });
            self.agents[from].counts[4] += u32::from(fate != Fate::Unsent);
            if let Fate::Arrives(arrives) = fate {
                self.letters.push(Letter { arrives, from, to, instance, values: values.clone() });
            }
        }
    }

    fn deliver(&mut self) {
        for letter in self.letters.extract_if(.., |letter| letter.arrives <= self.step) {
            let (me, is_carrier) = (&mut self.agents[letter.to], letter.to < self.settings.carriers);
            for value in letter.values {
                match letter.instance {
                    1 if is_carrier => me.peers[letter.from].0 = value,
                    2 if is_carrier => me.peers[letter.from].1 = Some(value),
                    3 if is_carrier && me.ever_known.insert(value) => {
                        me.searched[self.gold[value].0] = true;
                        me.known.extend((!me.empty[self.gold[value].0]).then_some(value));
                    }
                    4 => me.danger[value] = true,
                    5 if is_carrier => {
                        me.empty[value] = true;
                        me.known.retain(|&piece| self.gold[piece].0 != value);
                    }
                    8 => me.safe[value] = true,
                    _ => {}
                }
            }
        }
    }
}
