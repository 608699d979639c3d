//! Running work on its own threads, while the thread that asked for it answers signals and runs the user's Python.
//!
//! Workers never take the GIL. They send what needs Python to the waiting thread, as an errand. So a user's function
//! runs on the user's thread, where Ctrl-C reaches it, and a worker that outlives the interpreter cannot touch it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, TryRecvError, channel, sync_channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use sindex::commands::thread_pool;
use sindex::lab::Control;

use crate::errors::raised;

/// The time between two looks for Ctrl-C, and between two reports of progress.
const POLL: Duration = Duration::from_millis(50);
/// How long cancelled work gets to end. A step that cannot be cut short then ends unattended.
const GRACE: Duration = Duration::from_millis(300);
/// How long a thread stays awake for the next errand or answer. Waking it takes about as long as a short step.
const STAY_AWAKE: Duration = Duration::from_millis(1);

type Errand = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

enum Message {
    Errand(Errand),
    Finished,
}

/// The waiting thread, as workers see it.
#[derive(Debug, Clone)]
pub(crate) struct Caller(Sender<Message>);

/// What a worker unwinds with when its errand gets no answer.
struct Abandoned;

impl Caller {
    /// Has the waiting thread run `task`, and returns its value.
    ///
    /// If the task raises, or the call was interrupted, there is no value. A link has no way to return an error, and a
    /// made-up number could end in a file, so the worker then unwinds, silently, and the whole work ends with it.
    pub(crate) fn ask<T: Send + 'static>(&self, task: impl FnOnce(Python) -> PyResult<T> + Send + 'static) -> T {
        let (answer, answered) = sync_channel(1);
        let errand = move |py: Python| {
            answer.send(task(py)?).ok();
            Ok(())
        };

        // An errand that cannot be sent is dropped, which closes the channel of its answer too.
        self.0.send(Message::Errand(Box::new(errand))).ok();
        let answer = receive_awake(&answered).or_else(|| answered.recv().ok());
        answer.unwrap_or_else(|| resume_unwind(Box::new(Abandoned)))
    }
}

/// Does `work` in a pool of `threads`, and shows `progress` the share that is done.
///
/// Ctrl-C, or an exception in `progress` or in an errand, cancels the work and is raised.
pub(crate) fn wait_for<T: Send + 'static>(
    py: Python,
    threads: Option<usize>,
    progress: Option<&Bound<PyAny>>,
    work: impl FnOnce(&Control, Caller) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let control = Arc::new(Control::new());
    let (sender, mut messages) = channel();
    let worker = start(threads, control.clone(), sender, work)?;

    if let Err(exception) = serve(py, &mut messages, &control, progress) {
        control.cancel();
        refuse_errands(py, &mut messages);
        return Err(exception);
    }
    worker.join().unwrap_or_else(|_| Err(internal_fault()))
}

fn start<T: Send + 'static>(
    threads: Option<usize>,
    control: Arc<Control>,
    sender: Sender<Message>,
    work: impl FnOnce(&Control, Caller) -> PyResult<T> + Send + 'static,
) -> PyResult<JoinHandle<PyResult<T>>> {
    let caller = Caller(sender.clone());
    let work_in_pool = move || thread_pool(threads).map_err(raised)?.install(|| work(&control, caller));

    Ok(std::thread::Builder::new().spawn(move || {
        let result = catch_unwind(AssertUnwindSafe(work_in_pool));
        sender.send(Message::Finished).ok();
        result.unwrap_or_else(|_| Err(internal_fault()))
    })?)
}

/// Runs errands, and polls, until the work has finished. Its end is reported too, however soon it comes.
fn serve(
    py: Python,
    messages: &mut Receiver<Message>,
    control: &Control,
    progress: Option<&Bound<PyAny>>,
) -> PyResult<()> {
    let report = || progress.map_or(Ok(()), |progress| progress.call1((control.fraction(),)).map(drop));
    let mut next_poll = Instant::now() + POLL;
    let mut following = None;
    loop {
        match following.take().or_else(|| receive(py, messages, next_poll)) {
            Some(Message::Finished) => return report(),
            Some(Message::Errand(errand)) => {
                errand(py)?;
                let messages = &mut *messages;
                following = py.detach(move || receive_awake(messages));
            }
            None => {}
        }

        if Instant::now() >= next_poll {
            py.check_signals()?;
            report()?;
            next_poll = Instant::now() + POLL;
        }
    }
}

/// Waits a little for cancelled work to end, and runs no more of the user's Python.
fn refuse_errands(py: Python, messages: &mut Receiver<Message>) {
    let deadline = Instant::now() + GRACE;
    while let Some(Message::Errand(errand)) = receive(py, messages, deadline) {
        drop(errand);
    }
}

/// The next message, or `None` at the deadline. Python's other threads run meanwhile.
fn receive(py: Python, messages: &mut Receiver<Message>, deadline: Instant) -> Option<Message> {
    let timeout = deadline.saturating_duration_since(Instant::now());
    match py.detach(move || messages.recv_timeout(timeout)) {
        Ok(message) => Some(message),
        Err(RecvTimeoutError::Timeout) => None,
        Err(RecvTimeoutError::Disconnected) => Some(Message::Finished),
    }
}

/// The next value, if it comes soon. The thread gives way to others meanwhile, but does not sleep.
fn receive_awake<T>(receiver: &Receiver<T>) -> Option<T> {
    let deadline = Instant::now() + STAY_AWAKE;
    loop {
        match receiver.try_recv() {
            Err(TryRecvError::Empty) if Instant::now() < deadline => std::thread::yield_now(),
            received => return received.ok(),
        }
    }
}

fn internal_fault() -> PyErr {
    PyRuntimeError::new_err("sindex met a fault of its own; please report it")
}
