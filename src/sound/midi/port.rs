//! MIDI keyboards, through the system's ports.

use std::sync::mpsc::Sender;

use midir::{MidiInput, MidiInputConnection};

use crate::error::{Error, Result};

/// Open ports, which pass on what they receive until this is dropped.
pub struct Port {
    names: Vec<String>,
    _connections: Vec<MidiInputConnection<()>>,
}

fn client() -> Result<MidiInput> {
    #[cfg(target_os = "linux")]
    let _quiet = alsa::Output::local_error_handler();
    MidiInput::new("vecmorph").map_err(|_| Error::Refused("this system has no MIDI service to listen to".into()))
}

impl Port {
    /// Opens each port that has `name` in its own, in either letter case; so an empty name opens them
    /// all. Their messages go to `messages`, for [`Player::receive`](super::Player::receive).
    pub fn open(name: &str, messages: &Sender<Vec<u8>>) -> Result<Self> {
        let system = client()?;
        let all: Vec<_> =
            system.ports().into_iter().filter_map(|port| Some((system.port_name(&port).ok()?, port))).collect();
        let (mut names, mut _connections) = (Vec::new(), Vec::new());
        for (own, port) in all.iter().filter(|(own, _)| own.to_lowercase().contains(&name.to_lowercase())) {
            let messages = messages.clone();
            match client()?.connect(port, "in", move |_, bytes, ()| _ = messages.send(bytes.into()), ()) {
                Ok(connection) => _connections.push(connection),
                Err(error) => {
                    log::warn!("cannot open the MIDI port {own:?}: {error}");
                    continue;
                }
            }
            names.push(own.clone());
        }
        match Vec::from_iter(all.iter().map(|(own, _)| format!("{own:?}"))).join(", ") {
            _ if !names.is_empty() => Ok(Self { names, _connections }),
            known if known.is_empty() => Err(Error::Refused("there is no MIDI port; plug in a keyboard".into())),
            known => {
                Err(Error::Refused(format!("no MIDI port called {name:?} could be opened; the ports are {known}")))
            }
        }
    }

    /// Of the ports that are open.
    pub fn names(&self) -> &[String] {
        &self.names
    }
}
