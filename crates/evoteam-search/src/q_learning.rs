//! Q-learning inside one episode, as in the appendix of Iba's chapter.

use evoteam_core::luck::Rng;
use evoteam_core::player::Keys;
use evoteam_core::policy::{MOVES, Policy, Values};
use evoteam_core::stepper::Stepper;
use evoteam_core::{Episode, Metrics, Result, World, settings};
use rand::RngExt;

settings! {
    /// How Q-values are learnt.
    pub struct UpdateRule {
        /// Boltzmann exploration: a move is chosen with a chance in proportion to exp(Q / temperature).
        temperature: f64 = 0.4, in 1e-6..=1e6;
        /// How far a Q-value moves towards each new estimate.
        learning_rate: f64 = 0.8, in 0.0..=1.0;
        /// What a reward is worth for each turn that it lies ahead.
        discount: f64 = 0.9, in 0.0..=1.0;
        /// The fitness that makes a reward of 1.
        reward_unit: f64 = 3000.0, in 1e-12..=1e12;
    }
}

/// An agent's latest move, which awaits its reward.
#[derive(Clone, Default)]
struct PendingMove {
    /// The row of its state in each module. Empty before its first turn.
    rows: Vec<usize>,
    choice: usize,
    /// The agent's credit before it.
    credit: f64,
}

impl UpdateRule {
    /// Runs one trial and learns from it. Gives its metrics and the sum of all rewards.
    pub fn trial(
        &self,
        policy: &mut Policy,
        keys: &mut Keys,
        world: &dyn World,
        episode: Episode,
        rng: &mut Rng,
    ) -> Result<(Metrics, f64)> {
        let mut stepper = Stepper::new(world, episode, keys.senses(), false)?;
        let mut moves = vec![PendingMove::default(); world.spec().agents];
        let mut rows = Vec::new();
        let mut total = 0.0;
        while let Some(turn) = stepper.next_turn() {
            let latest = &mut moves[turn.agent];
            let credit = stepper.credit(turn.agent).earned;
            rows.clear();
            for (index, module) in policy.modules.iter_mut().enumerate() {
                rows.push(module.table.row(keys.state(index, &mut stepper, turn.agent, latest.choice)));
            }
            total += self.learn(policy, latest, credit, Some(&rows));

            let mut sums = Values::default();
            for (module, &row) in policy.modules.iter_mut().zip(&rows) {
                sums.iter_mut().zip(module.table.values(row)).for_each(|(sum, value)| *sum += *value);
            }
            (latest.choice, latest.credit) = (self.choose(sums, rng), credit);
            std::mem::swap(&mut latest.rows, &mut rows);
            stepper.act(MOVES[latest.choice]);
        }
        // A truncated episode has no next state to bootstrap from, and its last state is not terminal either.
        for (agent, latest) in moves.iter().enumerate().filter(|(_, latest)| !latest.rows.is_empty()) {
            let credit = stepper.credit(agent);
            if credit.done {
                total += self.learn(policy, latest, credit.earned, None);
            }
        }
        Ok((stepper.metrics(), total))
    }

    /// The temporal-difference update: moves the Q-values of a move towards its reward and the best of the next state.
    /// Gives the reward.
    fn learn(&self, policy: &mut Policy, latest: &PendingMove, credit: f64, next: Option<&[usize]>) -> f64 {
        let reward = if latest.rows.is_empty() { 0.0 } else { (credit - latest.credit) / self.reward_unit };
        for (index, (module, &row)) in policy.modules.iter_mut().zip(&latest.rows).enumerate() {
            let ahead = next.map_or(0.0, |next| greatest(module.table.values(next[index])));
            let value = &mut module.table.values(row)[latest.choice];
            *value += self.learning_rate as f32 * (reward as f32 + self.discount as f32 * ahead - *value);
        }
        reward
    }

    /// Boltzmann's choice.
    fn choose(&self, values: Values, rng: &mut Rng) -> usize {
        let most = greatest(&values);
        let weights = values.map(|value| libm::expf((value - most) / self.temperature as f32));
        let mut point = rng.random::<f32>() * weights.iter().sum::<f32>();
        let lands = |weight: &f32| {
            point -= weight;
            point < 0.0
        };
        weights.iter().position(lands).unwrap_or(0)
    }
}

fn greatest(values: &Values) -> f32 {
    values.iter().copied().fold(f32::NEG_INFINITY, f32::max)
}
