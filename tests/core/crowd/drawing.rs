//! These tests check the contents of the instance buffer.

use glam::{Affine2, Affine3A, Vec2, Vec4, vec2, vec4};
use shamble_core::instances::{FLOATS_2D, FLOATS_3D, View};

use crate::scene::*;

fn draw_view(crowd: &mut Solo, view: &View) -> Vec<[f32; FLOATS_3D]> {
    let instances = crowd.instances(view);
    let mut buffer = vec![[0.0; FLOATS_3D]; instances.count()];
    instances.write_3d(Affine3A::IDENTITY, buffer.as_flattened_mut());
    buffer
}

#[test]
fn an_instance_is_at_its_agents_position_and_turns_smoothly_to_face_forward() {
    let (mut crowd, ids) = crowd(None, &[vec2(3.0, 4.0)]);
    let facing = |crowd: &mut Solo| {
        draw_view(crowd, &View::default())
            .iter()
            .map(|floats| vec2(floats[2], floats[10]))
            .sum::<Vec2>()
    };
    for target in [vec2(3.0, 1000.0), vec2(3.0, -1000.0), vec2(1000.0, 4.0)] {
        for _ in 0..60 {
            let before = facing(&mut crowd);
            tick(&mut crowd, target);
            assert!(before.angle_to(facing(&mut crowd)).abs() < 0.14);
        }
        assert!(facing(&mut crowd).distance(target.normalize()) < 0.05);
    }
    let floats = draw_view(&mut crowd, &View::default())[0];
    assert_eq!(Some(vec2(floats[3], floats[11])), crowd.position(ids[0]));
    assert_eq!([floats[5], floats[7]], [1.0, 0.0]);
}

#[test]
fn an_agent_fades_in_flashes_falls_and_fades_out() {
    let (mut crowd, ids) = crowd(None, &[Vec2::ZERO]);
    let after = |crowd: &mut Solo, seconds| {
        chase(crowd, vec2(50.0, 0.0), seconds);
        draw_view(crowd, &View::default())
            .first()
            .map(|floats| (floats[15], floats[19], floats[5]))
    };
    assert_eq!(after(&mut crowd, 0.0), Some((0.0, 0.0, 1.0)));
    assert_eq!(after(&mut crowd, 0.6), Some((1.0, 0.0, 1.0)));
    crowd.damage(ids[0], 0.5).unwrap();
    assert_eq!(after(&mut crowd, 0.0), Some((1.0, 1.0, 1.0)));
    crowd.damage(ids[0], 0.5).unwrap();
    let (opacity, flash, upright) = after(&mut crowd, 1.2).unwrap();
    assert!(opacity > 0.0 && opacity < 0.6 && flash == 0.0 && upright < 0.2);
    assert_eq!(after(&mut crowd, 0.4), None);
}

#[test]
fn exactly_the_agents_in_view_are_written() {
    let (mut crowd, _) = crowd(None, &spiral(5000, Vec2::ZERO, 2.0));
    crowd.set_thread_count(3);
    tick(&mut crowd, Vec2::ZERO);
    let view = View {
        volumes: &[vec![Vec4::X, vec4(0.0, -1.0, -10.0, 0.0)]],
        ..View::default()
    };
    let written: Vec<_> = draw_view(&mut crowd, &view)
        .iter()
        .map(|floats| vec2(floats[3], floats[11]))
        .collect();
    assert_eq!(
        written,
        crowd
            .positions()
            .filter(|at| at.x <= 0.5 && at.y >= -10.5)
            .collect::<Vec<_>>()
    );
}

#[test]
fn sprites_and_corpses_are_written_from_the_top_down() {
    let (mut crowd, ids) = crowd(None, &spiral(3000, Vec2::ZERO, 2.0));
    tick(&mut crowd, Vec2::ZERO);
    for &id in &ids[..100] {
        crowd.damage(id, 1.0).unwrap();
    }
    let mut buffer = vec![[f32::NAN; FLOATS_2D]; 3000];
    crowd
        .instances(&View::default())
        .write_2d(Affine2::IDENTITY, false, buffer.as_flattened_mut());
    assert!(buffer.is_sorted_by(|a, b| a[7] <= b[7] + 1e-4));
}
