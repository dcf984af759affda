//! The editor plugin, which draws the guides of the selected node and lets the mouse drag them.

mod export;
mod guides;

use godot::classes::editor_plugin::AfterGuiInput;
use godot::classes::{
    Camera3D, Control, EditorInterface, EditorPlugin, IEditorPlugin, InputEvent, InputEventMouse,
    InputEventMouseButton,
};
use godot::global::MouseButton;
use godot::prelude::*;

use crate::debug::Screen;
use crate::support::link::Link;
use export::ShambleExportPlugin;
use guides::{Drag, Guides};

/// The 3D editor can be split into this many views.
const VIEWS: i32 = 4;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct ShambleEditorPlugin {
    exporter: Option<Gd<ShambleExportPlugin>>,
    edited: Link<Node>,
    guides: Option<Guides>,
    drag: Option<Drag>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for ShambleEditorPlugin {
    fn enter_tree(&mut self) {
        let exporter = ShambleExportPlugin::new_gd();
        self.base_mut().add_export_plugin(&exporter);
        self.exporter = Some(exporter);
    }

    fn exit_tree(&mut self) {
        if let Some(exporter) = self.exporter.take() {
            self.base_mut().remove_export_plugin(&exporter);
        }
    }

    fn handles(&self, object: Gd<Object>) -> bool {
        Guides::CLASSES.iter().any(|&class| object.is_class(class))
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        let node = object.and_then(|object| object.try_cast().ok());
        (self.edited, self.drag) = (Link::to(node.as_ref()), None);
    }

    /// The guides are compared in each frame, because they depend on many nodes and resources.
    fn process(&mut self, _delta: f64) {
        let node = self.edited.get().filter(|node| node.is_inside_tree());
        let guides = node.and_then(Guides::of);
        if std::mem::replace(&mut self.guides, guides) != self.guides {
            self.base().update_overlays();
        }
    }

    fn forward_canvas_draw_over_viewport(&mut self, overlay: Option<Gd<Control>>) {
        self.draw(overlay, flat_screen());
    }

    fn forward_3d_draw_over_viewport(&mut self, overlay: Option<Gd<Control>>) {
        let view = overlay.as_ref().and_then(|overlay| overlay.get_parent());
        let viewport_at = |index| {
            (EditorInterface::singleton().get_editor_viewport_3d_ex())
                .idx(index)
                .done()
        };
        let viewport = (0..VIEWS)
            .filter_map(viewport_at)
            .find(|viewport| view.as_ref().is_some_and(|it| it.is_ancestor_of(viewport)));
        let camera = viewport.and_then(|viewport| viewport.get_camera_3d());
        self.draw(overlay, camera.map(Screen::Spatial));
    }

    fn forward_canvas_gui_input(&mut self, event: Option<Gd<InputEvent>>) -> bool {
        self.follow_mouse(event, flat_screen()).is_some()
    }

    fn forward_3d_gui_input(
        &mut self,
        camera: Option<Gd<Camera3D>>,
        event: Option<Gd<InputEvent>>,
    ) -> i32 {
        match self.follow_mouse(event, camera.map(Screen::Spatial)) {
            Some(()) => AfterGuiInput::STOP.ord(),
            None => AfterGuiInput::PASS.ord(),
        }
    }
}

impl ShambleEditorPlugin {
    fn draw(&self, overlay: Option<Gd<Control>>, screen: Option<Screen>) {
        if let (Some(overlay), Some(screen), Some(guides)) = (overlay, screen, &self.guides)
            && guides.belong_on(&screen)
        {
            let annotations = guides.annotate(self.drag);
            annotations.draw(overlay.get_canvas_item(), &screen, overlay.get_size());
        }
    }

    /// Returns `None` if the event is not for a handle. The property is set only when the button is
    /// released, because a grid may take long to read its level again.
    fn follow_mouse(
        &mut self,
        event: Option<Gd<InputEvent>>,
        screen: Option<Screen>,
    ) -> Option<()> {
        let (mouse, screen) = (event?.try_cast::<InputEventMouse>().ok()?, screen?);
        let guides = self.guides.as_ref().filter(|it| it.belong_on(&screen))?;
        let pixel = mouse.get_position();
        match mouse.try_cast::<InputEventMouseButton>() {
            Err(_) => self.drag = Some(guides.moved(self.drag?, &screen, pixel)),
            Ok(click) if click.get_button_index() == MouseButton::RIGHT => _ = self.drag.take()?,
            Ok(click) if click.get_button_index() != MouseButton::LEFT => return None,
            Ok(click) if click.is_pressed() => self.drag = Some(guides.grab(&screen, pixel)?),
            Ok(_) => {
                let (drag, guides, node) = (self.drag.take()?, guides.clone(), self.edited.get()?);
                // The inspector may call back into this plugin.
                let _reentrant = self.base_mut();
                guides.commit(drag, &node);
            }
        }
        self.base().update_overlays();
        Some(())
    }
}

fn flat_screen() -> Option<Screen> {
    let viewport = EditorInterface::singleton().get_editor_viewport_2d()?;
    Some(Screen::Flat(viewport.get_global_canvas_transform()))
}
