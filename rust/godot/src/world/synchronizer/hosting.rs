//! Ends a frame on the host.

use shamble_core::crowd::WorldGrid;
use shamble_core::crowd::coop::Host;

use crate::world::SharedWorld;

/// Returns the messages to send, each with its peer.
pub fn end_frame(host: &mut Host, world: &SharedWorld) -> Vec<(i32, Vec<u8>)> {
    let mut messages = Vec::new();
    host.prepare(&mut world.core.borrow_mut());
    let mut finish = |grid: Option<WorldGrid>| {
        host.end_frame(&mut world.core.borrow_mut(), grid, |peer, message| {
            messages.push((peer, message))
        })
    };
    if world.core.borrow().is_recording() {
        world.follow_grid();
        world.name_members();
        world.with_grid(finish);
    } else {
        finish(None);
    }
    messages
}
