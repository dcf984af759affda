//! A peer must pass through exactly the states of its host, whatever the game does and whatever
//! else it is sent.

use std::collections::{BTreeSet, VecDeque};

use glam::{IVec2, Vec2, ivec2};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::crowd::coop::{Host, MAX_MESSAGE_BYTES, MessageError, Peer, Played};
use shamble_core::crowd::{Command, CrowdId, CrowdInput, ProjectileKind, Weapon, World};
use shamble_core::grid::{Grid, GridMirror, Region};

use crate::random_game::{Game, WORLD, world_grid};
use crate::scene::*;
use crate::wire::{Block, with_checksum};

#[derive(Default)]
struct Player {
    peer: Peer,
    world: World,
    grid: Grid,
    mirror: GridMirror,
    inbox: VecDeque<Vec<u8>>,
    snapshots: usize,
    verified: usize,
    failures: Vec<String>,
}

struct Party {
    game: Game,
    host: Host,
    gun: Option<CrowdId>,
    players: Vec<Player>,
    random: Pcg32,
    /// The host's checksum at the end of each frame.
    checksums: BTreeSet<u32>,
}

impl Player {
    fn checksum(&mut self) -> u32 {
        if let Some((grid, _)) = self.world.host_grid() {
            self.mirror.update(grid, &mut self.grid);
        }
        self.world.checksum(Some(world_grid(&self.grid)))
    }

    /// Returns the checksum after each frame.
    fn replay(&mut self) -> Vec<u32> {
        self.world.follow();
        let (due, mut checksums) = (self.peer.frames_due(false), Vec::new());
        while checksums.len() < due
            && let Some(played) = self.peer.replay_next(&mut self.world)
        {
            self.snapshots += usize::from(played == Played::Snapshot);
            match played {
                Played::Snapshot | Played::EndOfFrame => checksums.push(self.checksum()),
                Played::Verified => self.verified += 1,
                Played::Desynchronized(cause) => self.failures.push(cause),
                _ => {}
            }
        }
        checksums
    }
}

impl Party {
    fn new(seed: u64, side: i32, agents: usize, players: usize) -> Self {
        Self {
            game: Game::new(side, agents),
            host: Host::default(),
            gun: None,
            players: (0..players).map(|_| Player::default()).collect(),
            random: Pcg32::seed_from_u64(seed),
            checksums: BTreeSet::new(),
        }
    }

    /// Makes the changes that the game's own actions lack.
    fn act(&mut self) {
        let (game, random) = (&mut self.game, &mut self.random);
        let side = game.level.region().size().x;
        let cell = ivec2(random.random_range(0..side), random.random_range(0..side));
        let at = cell.as_vec2() + game.shift;
        match (random.random_range(0..30), self.gun) {
            (0, _) => _ = game.level.set_height(cell, random.random_range(0.0..0.3)),
            (1, _) => _ = game.level.add_link(cell, IVec2::splat(3), 2.0),
            (2, _) => game
                .level
                .set_scene_links([(cell, IVec2::splat(4), 1.0)].into_iter()),
            (3, _) => _ = [true, false].map(|is_solid| game.level.set_solid(cell, is_solid)),
            (4, _) if cell.x % 4 == 0 => {
                game.level = game
                    .level
                    .resized(Region::new(IVec2::ZERO, IVec2::splat(side ^ 1)).unwrap())
            }
            (5, _) => game
                .world
                .set_kinds(game.crowds[1], &[kind(0.3, cell.x as f32 / 8.0); 3])
                .unwrap(),
            (6, None) => {
                let (mut other, [gun]) = world(None);
                let weapon = Weapon::Projectiles {
                    kinds: vec![ProjectileKind::default()],
                    is_3d: false,
                };
                other.apply(gun, Command::SetWeapon(weapon)).unwrap();
                self.gun = Some(other.copy_crowd_to(gun, &mut game.world));
            }
            (7, Some(gun)) if cell.x % 3 == 0 => {
                game.world.remove_crowd(gun);
                self.gun = None;
            }
            (8..12, Some(gun)) => {
                let (origins, directions) = (vec![at.into()], vec![Vec2::NEG_ONE.into()]);
                _ = game.world.apply(
                    gun,
                    Command::Fire {
                        origins,
                        directions,
                        kind: 0,
                    },
                );
                game.world
                    .step(TICK, &[CrowdInput::chasing(gun, &[])])
                    .unwrap();
            }
            (12, None) if cell.x % 16 == 0 => game.load_part(WORLD, &game.save()).unwrap(),
            _ => _ = game.random_action(random),
        }
        game.sync_grid();
    }

    fn end_frame(&mut self) {
        self.host.prepare(&mut self.game.world);
        let deliver =
            |peer: i32, message: Vec<u8>| self.players[peer as usize].inbox.push_back(message);
        self.host.end_frame(
            &mut self.game.world,
            Some(world_grid(&self.game.level)),
            deliver,
        );
        self.checksums.insert(self.game.checksum());
    }

    /// Passes a player's messages both ways. Returns whether all of its states were the host's.
    fn serve(&mut self, index: usize) -> bool {
        let player = &mut self.players[index];
        player
            .inbox
            .drain(..)
            .for_each(|message| player.peer.receive(&message).unwrap());
        player
            .peer
            .next_message()
            .inspect(|message| self.host.receive(index as i32, message).unwrap());
        player
            .replay()
            .iter()
            .all(|checksum| self.checksums.contains(checksum))
    }

    fn idle(&mut self, frames: usize) {
        for _ in 0..frames {
            self.end_frame();
            (0..self.players.len()).for_each(|index| assert!(self.serve(index)));
        }
    }

    /// Plays until the first player is sent something, and returns that.
    fn next_message(&mut self) -> Vec<u8> {
        while self.players[0].inbox.is_empty() {
            self.act();
            self.players[0]
                .peer
                .next_message()
                .inspect(|message| _ = self.host.receive(0, message));
            self.end_frame();
        }
        self.players[0].inbox.pop_front().unwrap()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..fixed_cases(6) })]

    #[test]
    fn peers_that_join_at_any_time_pass_through_the_states_of_the_host(seed: u64) {
        let mut party = Party::new(seed, 70, 100, 3);
        let starts = [0, party.random.random_range(0..100), party.random.random_range(100..200)];
        for frame in 0..300 {
            (0..party.random.random_range(0..3)).for_each(|_| party.act());
            party.end_frame();
            for (index, start) in starts.into_iter().enumerate() {
                // Each player misses some ticks, and the first one stalls for a second.
                let is_away = party.random.random_ratio(1, 4) || (index == 0 && (100..160).contains(&frame));
                prop_assert!(frame < start || is_away || party.serve(index), "player {index} in frame {frame}");
            }
        }
        party.idle(100);
        for player in &mut party.players {
            prop_assert_eq!(&player.failures, &[""; 0]);
            prop_assert_eq!((player.checksum(), player.peer.delay(&player.world)), (party.game.checksum(), 0));
        }
    }

    #[test]
    fn damaged_replayed_and_oversized_messages_are_refused_and_change_nothing(seed: u64) {
        let mut party = Party::new(seed, 16, 10, 1);
        for _ in 0..40 {
            let message = party.next_message();
            let (peer, random) = (&mut party.players[0].peer, &mut party.random);
            for _ in 0..20 {
                let (at, mut damaged) = (random.random_range(0..message.len()), message.clone());
                damaged[at] ^= random.random_range(1..=255);
                let noise = Vec::from_iter((0..at).map(|_| random.random::<u8>()));
                for bad in [&damaged, &message[..at], &noise, &[&message[..], &[0]].concat()] {
                    prop_assert!(peer.receive(bad).is_err() && party.host.receive(0, bad).is_err());
                }
            }
            let oversized = vec![0; MAX_MESSAGE_BYTES + 1];
            prop_assert_eq!(peer.receive(&oversized), Err(MessageError::Oversized(oversized.len())));
            prop_assert!(matches!(party.host.receive(1, &message), Err(MessageError::Foreign(_))));
            prop_assert_eq!(peer.receive(&message), Ok(()));
            prop_assert_eq!(peer.receive(&message), Err(MessageError::Replayed));
        }
        party.idle(100);
        prop_assert_eq!(&party.players[0].failures, &[""; 0]);
        prop_assert_eq!(party.players[0].checksum(), party.game.checksum());
    }

    #[test]
    fn forged_content_with_a_valid_checksum_does_no_harm_and_is_repaired(seed: u64) {
        let mut party = Party::new(seed, 10, 5, 1);
        let (mut session, mut previous) = (0, Vec::new());
        for _ in 0..300 {
            let message = party.next_message();
            let mut block = Block::read(&message, &previous);
            if std::mem::replace(&mut session, block.fields.0) != session {
                previous.clear();
            }
            if !block.fields.3 {
                previous.clone_from(&block.content);
            }
            let (player, random) = (&mut party.players[0], &mut party.random);
            let at = random.random_range(0..block.content.len());
            if random.random() {
                block.content[at] = [0, 0x7f, 0xff, random.random()][random.random_range(0..4)];
            }
            _ = player.peer.receive(&block.write());
            (0..3).for_each(|_| _ = player.replay());
            if !std::mem::take(&mut player.failures).is_empty() || random.random_ratio(1, 6) {
                (player.peer, player.inbox) = Default::default();
            }
        }
        (party.players[0].peer, party.players[0].inbox) = Default::default();
        party.idle(60);
        prop_assert_eq!(party.players[0].checksum(), party.game.checksum());
    }

    #[test]
    fn any_header_with_a_valid_checksum_leaves_both_ends_working(seed: u64) {
        let mut party = Party::new(seed, 10, 5, 1);
        let message = party.next_message();
        for _ in 0..3000 {
            let mut forged = message[..party.random.random_range(10..24)].to_vec();
            let at = party.random.random_range(5..forged.len() - 4);
            forged[at] = party.random.random_range(0..6) << party.random.random_range(0..6);
            let forged = with_checksum(forged);
            _ = (party.players[0].peer.receive(&forged), party.host.receive(7, &forged));
        }
        party.host.keep_peers(|peer| peer == 0);
        party.idle(2000);
        prop_assert_eq!(party.players[0].checksum(), party.game.checksum());
    }
}

#[test]
fn a_peer_that_differs_is_told_and_repaired() {
    let mut party = Party::new(1, 16, 10, 1);
    party.idle(10);
    let crowd = party.game.crowds[0];
    let id = party.game.world.ids(crowd).next().unwrap();
    party.game.world.set_health(crowd, id, 1234.5).unwrap();
    (0..3).for_each(|_| party.end_frame());
    let mut block = Block::read(&party.players[0].inbox.pop_front().unwrap(), &[]);
    let at = block
        .content
        .windows(4)
        .position(|bytes| bytes == 1234.5_f32.to_le_bytes());
    block.content[at.unwrap()] ^= 1;
    party.players[0].inbox.push_front(block.write());
    for _ in 0..100 {
        party.end_frame();
        party.serve(0);
    }
    let player = &mut party.players[0];
    assert!(matches!(&player.failures[..], [cause] if cause.contains("checksum differs")));
    assert_eq!(
        (player.snapshots, player.checksum()),
        (2, party.game.checksum())
    );
}

#[test]
fn a_peer_that_stalls_has_a_bounded_backlog_and_holds_nobody_up() {
    let mut party = Party::new(2, 16, 3, 2);
    party.idle(10);
    let mut largest = 0;
    for frame in 0..6000 {
        party
            .game
            .step(&[0, 1, 2], Vec2::splat(frame as f32 % 16.0));
        party.end_frame();
        assert!(party.serve(1) && party.players[1].peer.delay(&party.players[1].world) <= 6);
        largest = largest.max(party.host.backlog(0));
    }
    assert!(
        (1..1_000_000).contains(&largest) && party.host.backlog(0) == 0,
        "{largest}"
    );
    assert!(party.players[0].inbox.iter().map(Vec::len).sum::<usize>() < 64_000);
    party.idle(300);
    for (player, snapshots) in party.players.iter_mut().zip([2, 1]) {
        assert_eq!(
            (player.snapshots, player.checksum()),
            (snapshots, party.game.checksum())
        );
    }
    assert!(party.players[1].verified > 90);
}

#[test]
fn a_following_world_ignores_the_game_until_it_goes_on_alone() {
    let mut party = Party::new(3, 16, 10, 1);
    party.idle(10);
    let (player, crowd) = (&mut party.players[0], party.game.crowds[0]);
    let before = player.checksum();
    assert_eq!(player.world.spawn(crowd, &[Vec2::ONE], 0), Ok(Vec::new()));
    run(&mut player.world, &[crowd], Vec2::ONE, 0.1);
    player.world.remove_crowd(crowd);
    player.world.clear_grid();
    player.grid.set_solid(ivec2(8, 8), true).unwrap();
    assert_eq!(player.checksum(), before);
    player.world.go_on_alone();
    for world in [&mut player.world, &mut party.game.world] {
        run(world, &[crowd], Vec2::ONE, 0.5);
    }
    assert_eq!(player.checksum(), party.game.checksum());
}

#[test]
fn another_version_is_named_and_a_new_host_is_joined() {
    let mut party = Party::new(4, 16, 10, 1);
    let mut newer = party.next_message();
    newer[2..5].copy_from_slice(&[9, 1, 0]);
    let error = party.players[0].peer.receive(&newer).unwrap_err();
    assert!(error.to_string().contains("from Shamble 9.1.0"), "{error}");
    party.players[0] = Player::default();
    party.idle(60);
    (party.host, party.game) = (Host::default(), Game::new(20, 4));
    party.idle(100);
    assert_eq!(party.players[0].checksum(), party.game.checksum());
}
