//! The one queue of background work, and the threads that take from it, the most urgent task first.
//!
//! As many tasks work at once as there are cores: each of them has a *turn*. A task whose read is slow loses its turn,
//! and a spare thread takes that. So a source that takes seconds over a tile holds up nothing that does not need it,
//! until [`MAX_SPARE_THREADS`] tasks are waiting at once.

mod ticket;

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use web_time::Instant;

use self::ticket::Stage;
pub(crate) use self::ticket::{SLOW_READ, Ticket};
use crate::lock::unpoisoned;
use crate::pool::{Pool, worker_thread};

/// Each spare thread stands in for one that waits for a read.
const MAX_SPARE_THREADS: usize = 48;

pub(crate) struct Task {
    /// The lowest starts first.
    pub urgency: usize,
    pub ticket: Arc<Ticket>,
    /// It is given no turn when the caller runs it.
    pub run: Box<dyn FnOnce(Option<Turn>) + Send>,
}

/// Dropping it waits for nothing, since a source may never answer: each thread ends when its task does.
pub(crate) struct Queue(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    /// Signalled when a task may be able to start, or to take a turn again.
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// The most urgent first.
    waiting: VecDeque<Task>,
    started: Vec<Arc<Ticket>>,
    turns: usize,
    threads: usize,
    is_closed: bool,
}

/// A task's hold on the queue, through which it says when it is reading.
pub(crate) struct Turn {
    shared: Arc<Shared>,
    ticket: Arc<Ticket>,
}

impl Queue {
    /// It has fewer threads than the pool if they cannot all be started.
    pub fn new(pool: Pool) -> Self {
        let shared = Arc::<Shared>::default();
        let mut state = shared.lock();
        shared.start_threads(&mut state, pool.threads());
        state.turns = state.threads;
        drop(state);
        Self(shared)
    }

    /// Without threads, tasks wait for [`run_next`](Self::run_next).
    pub fn has_threads(&self) -> bool {
        self.0.lock().turns > 0
    }

    pub fn add(&self, tasks: Vec<Task>) {
        let mut state = self.0.lock();
        state.waiting.retain(|task| task.ticket.stage() == Stage::Waiting);
        state.waiting.extend(tasks);
        state.waiting.make_contiguous().sort_by_key(|task| task.urgency);
        self.0.fill_turns(&mut state);
    }

    /// Hands on the turns of tasks whose reads have become slow. Call it often: nothing else watches the clock.
    pub fn fill_turns(&self) {
        self.0.fill_turns(&mut self.0.lock());
    }

    /// Runs the most urgent task on this thread. False if there is none.
    pub fn run_next(&self) -> bool {
        let Some(task) = self.0.lock().start_next() else { return false };
        (task.run)(None);
        true
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        state.is_closed = true;
        state.waiting.clear();
        self.0.changed.notify_all();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        unpoisoned(self.state.lock())
    }

    fn fill_turns(self: &Arc<Self>, state: &mut State) {
        if !state.waiting.is_empty() {
            let needed = state.threads_needed();
            self.start_threads(state, needed);
            self.changed.notify_all();
        }
    }

    fn start_threads(self: &Arc<Self>, state: &mut State, count: usize) {
        while state.threads < count {
            let shared = Arc::clone(self);
            if worker_thread().spawn(move || shared.work()).is_err() {
                return;
            }
            state.threads += 1;
        }
    }

    /// The life of one thread.
    fn work(self: Arc<Self>) {
        let mut state = self.lock();
        while !state.is_closed && state.threads <= state.threads_needed() {
            // A task that is back from a read goes before any new one.
            let has_free_turn = state.count(|stage| !stage.is_stalled()) < state.turns;
            if has_free_turn && let Some(Task { ticket, run, .. }) = state.start_next() {
                state.started.push(ticket.clone());
                drop(state);
                run(Some(Turn { shared: self.clone(), ticket: ticket.clone() }));
                state = self.lock();
                state.started.retain(|other| !Arc::ptr_eq(other, &ticket));
                if state.threads > state.turns {
                    self.changed.notify_all();
                }
            } else {
                state = unpoisoned(self.changed.wait(state));
            }
        }
        state.threads -= 1;
    }
}

impl State {
    fn count(&self, is_counted: impl Fn(Stage) -> bool) -> usize {
        self.started.iter().filter(|ticket| is_counted(ticket.stage())).count()
    }

    fn threads_needed(&self) -> usize {
        self.turns + self.count(|stage| !stage.has_turn()).min(MAX_SPARE_THREADS)
    }

    /// Passes over the tasks that have been withdrawn.
    fn start_next(&mut self) -> Option<Task> {
        std::iter::from_fn(|| self.waiting.pop_front()).find(|task| task.ticket.start())
    }
}

impl Turn {
    pub fn is_cancelled(&self) -> bool {
        self.ticket.is_cancelled()
    }

    /// Runs `wait`, which waits for a read that began at `since`. If that is slow, it then waits for a turn too.
    pub fn during_read<T>(&self, since: Instant, wait: impl FnOnce() -> T) -> T {
        self.ticket.set_stage(Stage::Reading { since });
        if self.ticket.stage().is_stalled() {
            self.shared.fill_turns(&mut self.shared.lock());
        }
        let outcome = wait();

        let mut state = self.shared.lock();
        if self.ticket.stage().is_stalled() {
            self.ticket.set_stage(Stage::Returning);
            while state.count(Stage::has_turn) >= state.turns {
                state = unpoisoned(self.shared.changed.wait_timeout(state, SLOW_READ)).0;
            }
        }
        self.ticket.set_stage(Stage::Working);
        outcome
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Sender, channel};

    use super::*;

    fn sending(urgency: usize, sender: &Sender<usize>) -> Task {
        let sender = sender.clone();
        Task { urgency, ticket: Arc::default(), run: Box::new(move |_| sender.send(urgency).unwrap()) }
    }

    #[test]
    fn the_most_urgent_runs_first_and_a_withdrawn_task_never() {
        let queue = Queue::new(Pool::new(0));
        let (sender, receiver) = channel();
        let tasks = Vec::from([3, 1, 2].map(|urgency| sending(urgency, &sender)));
        let unwanted = tasks[2].ticket.clone();
        queue.add(tasks);
        queue.add(vec![sending(0, &sender)]);
        assert!(unwanted.withdraw());
        while queue.run_next() {}
        assert_eq!(Vec::from_iter(receiver.try_iter()), [0, 1, 3]);
    }

    #[test]
    fn a_task_that_waits_for_a_read_gives_its_turn_to_the_next() {
        let queue = Queue::new(Pool::new(1));
        let (sender, receiver) = channel();
        let (finisher, finished) = channel();
        // Its read ends only once the next task has run.
        let run = move |turn: Option<Turn>| {
            finisher.send(turn.unwrap().during_read(Instant::now(), || receiver.recv())).unwrap();
        };
        queue.add(vec![Task { urgency: 0, ticket: Arc::default(), run: Box::new(run) }, sending(1, &sender)]);
        let read = (0..600).find_map(|_| {
            queue.fill_turns();
            finished.recv_timeout(SLOW_READ).ok()
        });
        assert_eq!(read, Some(Ok(1)));
    }
}
