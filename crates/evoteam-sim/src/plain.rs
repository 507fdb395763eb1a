//! Simulators that know one episode at a time, and call everything by its name.

use std::sync::Arc;

use super::layout::{POSITION, PRESENT};
use super::{
    Action, ActionMask, AgentBatch, Content, Context, Declaration, Heard, Layout, MASK_SUFFIX, Rows, Sim, SimWorld,
};
use evoteam_core::error::unknown;
use evoteam_core::lanes::{MAX_LANES, Vec2};
use evoteam_core::settings::Document;
use evoteam_core::trace::Shape;
use evoteam_core::{Error, Result, World};

/// A simulator of one episode. Its course must depend on the seed and the agents' actions alone.
pub trait Simulation {
    /// Starts an episode, and forgets the one before.
    fn reset(&mut self, seed: u32) -> Result<()>;

    /// Reports each agent's sensors, and any facts, states and position that it has.
    fn observe(&mut self, report: &mut Report) -> Result<()>;

    /// Lets all agents act, and says whether the episode is over.
    fn step(&mut self, orders: &Orders) -> Result<bool>;

    /// Every declared metric of the episode that has ended.
    fn measure(&mut self) -> Result<Vec<(impl AsRef<str>, f64)>>;

    /// A picture of the present state. Without one, replays show the agents at their positions.
    fn shapes(&mut self) -> Result<Vec<Shape>> {
        Ok(Vec::new())
    }

    /// Adds what it knows to the error that has ended its episode. It is not used again.
    fn fail(&mut self, error: Error) -> Error {
        error
    }
}

/// What [`Recipe::in_world`](../../evoteam/struct.Recipe.html#method.in_world) takes.
type WorldMaker = Arc<dyn Fn(&mut Document) -> Result<Box<dyn World>> + Send + Sync>;

/// Makes a simulation the world of an experiment. Several are stepped side by side, so they must share no state.
pub fn maker<S: Simulation + 'static>(
    declaration: Declaration,
    make: impl Fn() -> S + Send + Sync + 'static,
) -> WorldMaker {
    let make = Arc::new(make);
    Arc::new(move |document| {
        let make = make.clone();
        Ok(Box::new(SimWorld::plain(Layout::own(&declaration, document)?, MAX_LANES, move |_| Ok(make()))))
    })
}

impl SimWorld {
    /// A world that steps up to `at_once` simulations side by side on each thread.
    pub fn plain<S: Simulation + 'static>(
        layout: Layout,
        at_once: usize,
        make: impl Fn(&Context) -> Result<S> + Send + Sync + 'static,
    ) -> Self {
        let make = Arc::new(make);
        Self::new(layout, at_once, move |context| {
            let (context, make) = (context.clone(), make.clone());
            Ok(Box::new(Each { context, make, simulations: Vec::new(), seeds: Vec::new(), latest: 0 }))
        })
    }
}

/// A value that is reported. A truth is 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// One number.
    Number(f32),
    /// Two.
    Vector([f32; 2]),
    /// A truth for each option of a choice.
    Mask(ActionMask),
}

macro_rules! readings {
    ($($kind:ty: $value:ident => $reading:expr,)*) => {
        $(impl From<$kind> for Reading {
            fn from($value: $kind) -> Self {
                $reading
            }
        })*
    };
}

readings! {
    f32: value => Self::Number(value),
    f64: value => Self::Number(value as f32),
    bool: value => Self::Number(value.into()),
    [f32; 2]: value => Self::Vector(value),
    [f64; 2]: value => Self::Vector(value.map(|part| part as f32)),
    &[bool]: value => Self::Mask(value.iter().copied().collect()),
    Vec<bool>: value => value.as_slice().into(),
}

impl<const N: usize> From<[bool; N]> for Reading {
    fn from(value: [bool; N]) -> Self {
        value.as_slice().into()
    }
}

/// Where a simulation writes what its agents know in this step.
pub struct Report<'a> {
    layout: &'a Layout,
    rows: &'a mut Rows,
    episode: usize,
}

impl<'a> Report<'a> {
    /// The report of one episode of a table.
    pub fn new(layout: &'a Layout, rows: &'a mut Rows, episode: usize) -> Self {
        Self { layout, rows, episode }
    }

    /// The declaration.
    pub fn layout(&self) -> &'a Layout {
        self.layout
    }

    /// Reports a sensor, fact, event or state, `position`, or `ACTION.mask`. A fact that is left out has no news, and a
    /// mask that is left out allows every option.
    pub fn set(&mut self, agent: usize, name: &str, value: impl Into<Reading>) -> Result<()> {
        let value = value.into();
        if let Some(action) = name.strip_suffix(MASK_SUFFIX) {
            return self.set_mask(agent, action, value);
        }
        let (field, content) = self.layout.field(name)?;
        let refuse = |fault: &str| Err(Error::Failure(format!("`{name}` is declared as a {fault}")));
        match value {
            Reading::Number(_) if content == Content::Vector && field != POSITION => refuse("vector, but is a number"),
            Reading::Vector(_) if content != Content::Vector => refuse("number, but is a vector"),
            Reading::Number(x) => self.put(field, agent, Vec2 { x, y: 0.0 }),
            Reading::Vector([x, y]) => self.put(field, agent, Vec2 { x, y }),
            Reading::Mask(_) => refuse("number or a vector, but is a list of truths"),
        }
    }

    fn set_mask(&mut self, agent: usize, action: &str, value: Reading) -> Result<()> {
        check_agent(self.layout, agent)?;
        let choices = self.layout.role_of(agent).actions.iter().filter_map(|slot| {
            Some((self.layout.actions.get_index(slot.field)?.0, slot.field, slot.action.options()?))
        });
        let fault = match (choices.clone().find(|(name, ..)| *name == action), value) {
            (Some((_, field, options)), Reading::Mask(mask)) if mask.options == options => {
                self.rows.set_mask(field, self.episode, agent, mask);
                return Ok(());
            }
            (Some((.., options)), _) => format!("it must have a truth for each of the {options} options"),
            (None, _) => unknown("choice", action, choices.map(|(name, ..)| name)),
        };
        Err(Error::Failure(format!("`{action}{MASK_SUFFIX}` of agent {agent}: {fault}")))
    }

    /// Reports that an agent takes no part in this step. It neither acts, nor sends, nor hears.
    pub fn set_absent(&mut self, agent: usize) -> Result<()> {
        self.put(PRESENT, agent, Vec2::default())
    }

    /// Refuses a list of reports that does not have one for each agent.
    pub fn expect_agents(&self, count: usize) -> Result<()> {
        match self.layout.spec.agents {
            agents if agents == count => Ok(()),
            agents => Err(Error::Failure(format!("the world reports {count} agents, but declares {agents}"))),
        }
    }

    fn put(&mut self, field: usize, agent: usize, value: Vec2<f32>) -> Result<()> {
        check_agent(self.layout, agent)?;
        self.rows[(field, self.episode, agent)] = value;
        Ok(())
    }
}

fn check_agent(layout: &Layout, agent: usize) -> Result<()> {
    match layout.spec.agents {
        agents if agent < agents => Ok(()),
        agents => Err(Error::Failure(format!("there is no agent {agent}: the last is {}", agents - 1))),
    }
}

/// What an agent has decided for one action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order<'a> {
    /// A number, which is finite.
    Number(f32),
    /// A vector, which is finite.
    Vector([f32; 2]),
    /// The option of an [`Action::Choice`].
    Name(&'a str),
    /// The place of the option of an [`Action::Nearest`].
    Place(usize),
}

/// What the agents of one episode have decided and heard in this step.
#[derive(Clone, Copy)]
pub struct Orders<'a> {
    agents: &'a AgentBatch,
    episode: usize,
}

impl<'a> Orders<'a> {
    /// The orders of one episode of a agents.
    pub fn new(agents: &'a AgentBatch, episode: usize) -> Self {
        Self { agents, episode }
    }

    /// The declaration.
    pub fn layout(&self) -> &'a Layout {
        self.agents.layout()
    }

    /// The step, counted from 1.
    pub fn step(&self) -> u32 {
        self.agents.step()
    }

    /// The facts that have arrived.
    pub fn heard(&self) -> &'a [Heard] {
        self.agents.heard(self.episode)
    }

    /// Every action of an agent by its name, unless the agent is absent.
    pub fn of(&self, agent: usize) -> Option<impl Iterator<Item = (&'a str, Order<'a>)>> {
        self.agents.is_present(self.episode, agent).then(|| self.actions(agent))
    }

    fn actions(&self, agent: usize) -> impl Iterator<Item = (&'a str, Order<'a>)> + use<'a> {
        let (Self { agents, episode }, layout) = (*self, self.layout());
        layout.role_of(agent).actions.iter().map(move |slot| {
            let Vec2 { x, y } = agents.actions()[(slot.field, episode, agent)];
            let order = match &slot.action {
                Action::Value(Content::Vector) => Order::Vector([x, y]),
                Action::Value(_) => Order::Number(x),
                Action::Choice(options) => Order::Name(&options[x as usize]),
                Action::Nearest(_) => Order::Place(x as usize),
            };
            (layout.actions.get_index(slot.field).map_or("", |(name, _)| name), order)
        })
    }

    fn get<T>(&self, agent: usize, name: &str, kind: &str, read: impl Fn(Order<'a>) -> Option<T>) -> Result<T> {
        check_agent(self.layout(), agent)?;
        match self.actions(agent).find(|(own, _)| *own == name) {
            Some((_, order)) => read(order).ok_or_else(|| format!("the action `{name}` is not {kind}")),
            None => Err(unknown("action", name, self.actions(agent).map(|(name, _)| name))),
        }
        .map_err(Error::Failure)
    }

    /// An action that is a number.
    pub fn number(&self, agent: usize, name: &str) -> Result<f32> {
        self.get(agent, name, "a number", |order| if let Order::Number(it) = order { Some(it) } else { None })
    }

    /// An action that is a vector.
    pub fn vector(&self, agent: usize, name: &str) -> Result<[f32; 2]> {
        self.get(agent, name, "a vector", |order| if let Order::Vector(it) = order { Some(it) } else { None })
    }

    /// The option that was chosen from a list of names.
    pub fn choice(&self, agent: usize, name: &str) -> Result<&'a str> {
        self.get(agent, name, "a list of names", |order| if let Order::Name(it) = order { Some(it) } else { None })
    }

    /// The place of the option that was chosen from a list of vectors.
    pub fn place(&self, agent: usize, name: &str) -> Result<usize> {
        self.get(agent, name, "a list of vectors", |order| if let Order::Place(it) = order { Some(it) } else { None })
    }
}

/// A simulation for each episode of a batch.
struct Each<S, F> {
    context: Context,
    make: Arc<F>,
    simulations: Vec<S>,
    seeds: Vec<u32>,
    /// The episode that was last called on.
    latest: usize,
}

impl<S: Simulation, F> Each<S, F> {
    fn simulation(&mut self, episode: usize) -> &mut S {
        self.latest = episode;
        &mut self.simulations[episode]
    }
}

impl<S: Simulation, F: Fn(&Context) -> Result<S>> Sim for Each<S, F> {
    fn reset(&mut self, seeds: &[u32]) -> Result<()> {
        while self.simulations.len() < seeds.len() {
            self.simulations.push((self.make)(&self.context)?);
        }
        seeds.clone_into(&mut self.seeds);
        seeds.iter().enumerate().try_for_each(|(episode, &seed)| self.simulation(episode).reset(seed))
    }

    fn observe(&mut self, running: &[bool], rows: &mut Rows) -> Result<()> {
        let layout = self.context.layout.clone();
        let mut episodes = (0..running.len()).filter(|&episode| running[episode]);
        episodes.try_for_each(|episode| self.simulation(episode).observe(&mut Report::new(&layout, rows, episode)))
    }

    fn step(&mut self, agents: &AgentBatch, running: &mut [bool]) -> Result<()> {
        for (episode, running) in running.iter_mut().enumerate().filter(|(_, running)| **running) {
            *running = !self.simulation(episode).step(&Orders { agents, episode })?;
        }
        Ok(())
    }

    fn measure(&mut self, episodes: &[usize]) -> Result<Vec<Vec<f64>>> {
        let layout = self.context.layout.clone();
        episodes.iter().map(|&episode| layout.in_order(&self.simulation(episode).measure()?)).collect()
    }

    fn shapes(&mut self) -> Result<Vec<Shape>> {
        self.simulation(0).shapes()
    }

    fn fail(&mut self, error: Error) -> Error {
        let error = match (error, &self.seeds[..]) {
            (Error::Failure(cause), [seed]) => Error::Failure(format!("the episode with seed {seed} failed: {cause}")),
            (error, _) => error,
        };
        match self.simulations.get_mut(self.latest) {
            Some(simulation) => simulation.fail(error),
            None => error,
        }
    }
}
