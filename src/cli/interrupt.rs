//! Ctrl-C and its like: the results end on a whole line, and standard error says how far they got
//! and what is known of the long boards.

use std::{io, sync::mpsc, thread, time::Duration};

use indicatif::HumanCount;

use super::{destination, long_boards, output};

/// Standard error may be a pipe that nobody reads, so the last message is given only this long.
const LONGEST_MESSAGE: Duration = Duration::from_secs(1);

/// From now on, a signal that would end the process first lets any line that is being written end.
pub fn stop_on_whole_line(advice: &'static str) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let signal = runtime.block_on(async { os::next_signal() })?;
    let watch = move || {
        let signal = runtime.block_on(signal);
        os::restore_default(signal);
        let count = destination::stop_writing();
        let (telling, told) = mpsc::channel::<()>();
        let _ = thread::Builder::new().spawn(move || {
            // The progress bar's own lock may be held by a write that will never end.
            let terminal = console::Term::stderr();
            terminal.is_term().then(|| terminal.clear_line());
            output::tell(&long_boards::unwritten());
            let noun = if count == 1 { "result" } else { "results" };
            output::warn(&format!("stopped after writing {} {noun}; {advice}", HumanCount(count)));
            drop(telling);
        });
        let _ = told.recv_timeout(LONGEST_MESSAGE);
        os::end_as_by(signal)
    };
    thread::Builder::new().name("signals".into()).spawn(watch).map(drop)
}

#[cfg(unix)]
mod os {
    use std::{future, io, ptr, task::Poll};

    use tokio::signal::unix::{SignalKind, signal};

    /// The next stop signal. One that is ignored, as under `nohup`, stays ignored.
    pub fn next_signal() -> io::Result<impl Future<Output = i32>> {
        let is_ignored = |number: i32| {
            // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only writes the old one.
            unsafe {
                let mut action: libc::sigaction = std::mem::zeroed();
                libc::sigaction(number, ptr::null(), &mut action) == 0
                    && action.sa_sigaction == libc::SIG_IGN
            }
        };
        let numbers = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP]
            .into_iter()
            .filter(|&number| !is_ignored(number));
        let listen = |number| Ok((number, signal(SignalKind::from_raw(number))?));
        let mut signals = numbers.map(listen).collect::<io::Result<Vec<_>>>()?;
        Ok(future::poll_fn(move |context| {
            let came = signals
                .iter_mut()
                .find_map(|(number, each)| each.poll_recv(context).is_ready().then_some(*number));
            came.map_or(Poll::Pending, Poll::Ready)
        }))
    }

    /// Lets the signal end the process at once if it comes again.
    pub fn restore_default(number: i32) {
        // SAFETY: the default action runs no code of ours.
        unsafe { libc::signal(number, libc::SIG_DFL) };
    }

    /// Ends the process by this signal, which tells a shell to stop the script that it is running too.
    pub fn end_as_by(number: i32) {
        // SAFETY: it has no preconditions.
        unsafe { libc::raise(number) };
        // The first process of a container is spared the default action.
        std::process::exit(128 + number);
    }
}

#[cfg(windows)]
mod os {
    pub fn next_signal() -> std::io::Result<impl Future<Output = i32>> {
        let mut ctrl_c = tokio::signal::windows::ctrl_c()?;
        Ok(async move { ctrl_c.recv().await.map_or(0, |()| 2) })
    }

    pub fn restore_default(_: i32) {}

    pub fn end_as_by(number: i32) {
        std::process::exit(128 + number);
    }
}
