//! Converts the materials of a scene to shader materials that pose the model.

use std::cell::RefCell;

use glam::Vec4;
use godot::classes::base_material_3d::{Feature, Flags, Transparency};
use godot::classes::{
    BaseMaterial3D, ImageTexture, RenderingServer, Shader, ShaderMaterial, StandardMaterial3D,
    Texture2D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::geometry::PartMaterial;
use crate::looks::{shader_contains, with_flash_color};
use crate::support::material::addon_shader;

const INCLUDE: &str =
    include_str!("../../../../../godot-project/addons/shamble/crowd_model.gdshaderinc");
/// These material properties are copied unchanged to the uniforms of the same names.
const COPIED: [&str; 18] = [
    "albedo_color",
    "albedo_texture",
    "alpha_scissor_threshold",
    "roughness",
    "roughness_texture",
    "metallic",
    "metallic_texture",
    "metallic_specular",
    "orm_texture",
    "ao_texture",
    "ao_light_affect",
    "normal_texture",
    "normal_scale",
    "emission",
    "emission_texture",
    "emission_energy_multiplier",
    "uv1_scale",
    "uv1_offset",
];
/// These material properties are not supported, and cause a warning if they are in use.
const UNSUPPORTED: [&str; 17] = [
    "blend_mode",
    "stencil_mode",
    "no_depth_test",
    "rim_enabled",
    "clearcoat_enabled",
    "anisotropy_enabled",
    "heightmap_enabled",
    "subsurf_scatter_enabled",
    "backlight_enabled",
    "refraction_enabled",
    "detail_enabled",
    "uv1_triplanar",
    "billboard_mode",
    "proximity_fade_enabled",
    "distance_fade_mode",
    "emission_on_uv2",
    "ao_on_uv2",
];
/// The render mode for each value of each of these material properties.
const MODES: [(&str, &[&str]); 7] = [
    ("cull_mode", &["cull_back", "cull_front", "cull_disabled"]),
    ("shading_mode", &["unshaded", "", "vertex_lighting"]),
    (
        "diffuse_mode",
        &[
            "diffuse_burley",
            "diffuse_lambert",
            "diffuse_lambert_wrap",
            "diffuse_toon",
        ],
    ),
    (
        "specular_mode",
        &["specular_schlick_ggx", "specular_toon", "specular_disabled"],
    ),
    ("disable_receive_shadows", &["", "shadows_disabled"]),
    ("disable_ambient_light", &["", "ambient_light_disabled"]),
    ("disable_fog", &["", "fog_disabled"]),
];
const FILTERS: &[&str] = &[
    "filter_nearest",
    "filter_linear",
    "filter_nearest_mipmap",
    "filter_linear_mipmap",
    "filter_nearest_mipmap_anisotropic",
    "filter_linear_mipmap_anisotropic",
];
/// The mask for each value of `BaseMaterial3D.TextureChannel`.
const CHANNELS: [[f32; 4]; 5] = [
    [1.0, 0.0, 0.0, 0.0],
    [0.0, 1.0, 0.0, 0.0],
    [0.0, 0.0, 1.0, 0.0],
    [0.0, 0.0, 0.0, 1.0],
    [1.0 / 3.0, 1.0 / 3.0, 1.0 / 3.0, 0.0],
];

thread_local! {
    /// The shader for each set of defines, so that similar materials are compiled only once.
    static SHADERS: RefCell<FxHashMap<String, InstanceId>> = RefCell::default();
}

/// Says how a material treats vertex colours. They are stored in sRGB, because the engine
/// multiplies them by the tint, which is in sRGB.
#[derive(Clone, Copy)]
enum VertexColors {
    Unused,
    Srgb,
    Linear,
    /// The colours are passed on unchanged to a user's own shader.
    Untouched,
}

/// A material that poses a baked model.
pub struct ModelMaterial {
    pub material: Gd<ShaderMaterial>,
    colors: VertexColors,
    /// The settings of the bundled shader, or `None` for a user's own shader.
    defines: Option<String>,
    next_pass: Option<Box<Self>>,
}

/// The textures that the shaders of one model read.
pub struct ModelTextures<'a> {
    pub poses: &'a Gd<ImageTexture>,
    pub blend_shapes: Option<Gd<ImageTexture>>,
}

/// Says how a copy of a material differs from the original, which is opaque and flashes white.
#[derive(Clone, Copy, PartialEq)]
pub struct MaterialStyle {
    pub flash_color: Color,
    pub is_translucent: bool,
}

impl ModelMaterial {
    pub fn of(source: &PartMaterial, textures: &ModelTextures, warnings: &mut Vec<String>) -> Self {
        let (material, part) = (source.material.clone(), &source.part);
        let material = material.unwrap_or_else(|| StandardMaterial3D::new_gd().upcast());
        let name = match material.get_name() {
            name if name.is_empty() => format!("The material of \"{part}\""),
            name => format!("The material \"{name}\" of \"{part}\""),
        };
        let standard = material.clone().try_cast::<BaseMaterial3D>();
        let mut converted = match standard.map_err(Gd::try_cast::<ShaderMaterial>) {
            Ok(standard) => {
                let lost = unsupported_features(&standard);
                if !lost.is_empty() {
                    warnings.push(format!("{name} is drawn without: {}.", lost.join(", ")));
                }
                Self::standard(&standard, source.scale)
            }
            Err(Ok(own)) if shader_contains(own.clone().upcast(), "SHAMBLE_POSE") => Self {
                material: own.duplicate_resource(),
                colors: VertexColors::Untouched,
                defines: None,
                next_pass: None,
            },
            Err(own) => {
                warnings.push(format!(
                    "{name} is drawn as a plain one, as its shader does not begin vertex() with \
                    SHAMBLE_POSE, from crowd_model.gdshaderinc."
                ));
                Self::standard(&fallback_material(own.ok()), source.scale)
            }
        };
        let own = &mut converted.material;
        own.set_shader_parameter("shamble_poses", &textures.poses.to_variant());
        own.set_shader_parameter("shamble_blend_shapes", &textures.blend_shapes.to_variant());
        own.set_render_priority(material.get_render_priority());
        // A stencil effect adds a pass of its own, which would cover the model without the stencil
        // test.
        let mut passes = std::iter::successors(material.get_next_pass(), |own| own.get_next_pass());
        let next = passes
            .find(|own| !own.has_meta("_stencil_owned"))
            .map(|next| PartMaterial {
                material: Some(next),
                part: part.clone(),
                ..*source
            });
        converted.next_pass = next.map(|next| Box::new(Self::of(&next, textures, warnings)));
        own.set_next_pass(converted.next_pass.as_ref().map(|next| &next.material));
        converted
    }

    pub fn styled(&self, style: MaterialStyle) -> Gd<ShaderMaterial> {
        let mut copy = with_flash_color(&self.material, style.flash_color).duplicate_resource();
        if let Some(defines) = self.defines.as_ref().filter(|_| style.is_translucent) {
            copy.set_shader(&shader_for(format!("{defines}#define TRANSLUCENT\n")));
        }
        copy.set_next_pass(
            self.next_pass
                .as_ref()
                .map(|next| next.styled(style))
                .as_ref(),
        );
        copy
    }

    fn standard(source: &Gd<BaseMaterial3D>, scale: f32) -> Self {
        let mut material = ShaderMaterial::new_gd();
        let defines = defines(source);
        material.set_shader(&shader_for(defines.clone()));
        for name in COPIED {
            material.set_shader_parameter(name, &source.get(name));
        }
        material.set_shader_parameter("grow_amount", &(source.get_grow() * scale).to_variant());
        for name in ["roughness", "metallic", "ao"] {
            let index = number(source, &format!("{name}_texture_channel"));
            let channel = Vector4::from_array(CHANNELS[index.min(4)]);
            material.set_shader_parameter(&format!("{name}_channel"), &channel.to_variant());
        }
        // The Compatibility renderer treats every colour as sRGB.
        let is_srgb = source.get_flag(Flags::SRGB_VERTEX_COLOR)
            || RenderingServer::singleton().get_current_rendering_method() == "gl_compatibility";
        let colors = match (source.get_flag(Flags::ALBEDO_FROM_VERTEX_COLOR), is_srgb) {
            (false, _) => VertexColors::Unused,
            (true, true) => VertexColors::Srgb,
            (true, false) => VertexColors::Linear,
        };
        Self {
            material,
            colors,
            defines: Some(defines),
            next_pass: None,
        }
    }

    pub fn vertex_color(&self, color: Vec4) -> Color {
        let opaque = Color::from_rgb(color.x, color.y, color.z);
        match self.colors {
            VertexColors::Unused => Color::WHITE,
            VertexColors::Srgb => opaque,
            VertexColors::Linear => opaque.linear_to_srgb(),
            VertexColors::Untouched => opaque.with_alpha(color.w),
        }
    }
}

/// Returns the value of an enum or boolean property as a number.
fn number(material: &Gd<BaseMaterial3D>, property: &str) -> usize {
    material.get(property).try_to_relaxed::<i64>().unwrap_or(0) as usize
}

fn defines(material: &Gd<BaseMaterial3D>) -> String {
    let pick = |property, choices: &[&'static str]| {
        let choice = choices.get(number(material, property));
        *choice.unwrap_or(&choices[0])
    };
    let modes = MODES.map(|(property, choices)| pick(property, choices));
    let modes = Vec::from_iter(modes.into_iter().filter(|mode| !mode.is_empty())).join(", ");
    let filter = pick("texture_filter", FILTERS);
    let repeat = pick("texture_repeat", &["repeat_disable", "repeat_enable"]);
    let emission = pick("emission_operator", &["EMISSION_BY +", "EMISSION_BY *"]);
    let has = |feature| material.get_feature(feature);
    let is_cut_out = material.get_transparency() == Transparency::ALPHA_SCISSOR;
    let is_opaque = material.get_transparency() == Transparency::DISABLED;
    let switches = [
        (material.is_class("ORMMaterial3D"), "ORM"),
        (has(Feature::NORMAL_MAPPING), "NORMAL_MAPPED"),
        (has(Feature::AMBIENT_OCCLUSION), "OCCLUDED"),
        (has(Feature::EMISSION), emission),
        (material.is_grow_enabled(), "GROWN"),
        (is_cut_out, "CUT_OUT"),
        (!is_cut_out && !is_opaque, "SEE_THROUGH"),
    ];
    let switches = switches.into_iter().filter(|(is_on, _)| *is_on);
    let switches = String::from_iter(switches.map(|(_, name)| format!("#define {name}\n")));
    format!("#define MODES {modes}\n#define SAMPLING {filter}, {repeat}\n{switches}")
}

fn shader_for(defines: String) -> Gd<Shader> {
    let known =
        SHADERS.with_borrow(|shaders| Gd::try_from_instance_id(*shaders.get(&defines)?).ok());
    known.unwrap_or_else(|| {
        let mut shader = Shader::new_gd();
        let include = format!("{defines}{INCLUDE}");
        shader.set_code(&addon_shader(include_str!("model.gdshader"), &include));
        SHADERS.with_borrow_mut(|shaders| shaders.insert(defines, shader.instance_id()));
        shader
    })
}

fn unsupported_features(material: &Gd<BaseMaterial3D>) -> Vec<&'static str> {
    let mut lost = UNSUPPORTED.to_vec();
    lost.retain(|property| number(material, property) != 0);
    let blended = [Transparency::ALPHA, Transparency::ALPHA_DEPTH_PRE_PASS];
    if blended.contains(&material.get_transparency()) {
        lost.push("blended transparency, which is dithered as Alpha Hash is");
    }
    lost
}

/// Returns a standard material with the first colour and the first texture among the parameters of
/// a shader material.
fn fallback_material(own: Option<Gd<ShaderMaterial>>) -> Gd<BaseMaterial3D> {
    let mut plain = StandardMaterial3D::new_gd().upcast::<BaseMaterial3D>();
    let Some((own, shader)) = own.and_then(|own| Some((own.clone(), own.get_shader()?))) else {
        return plain;
    };
    let uniforms = shader.get_shader_uniform_list();
    let value = |uniform: Variant| {
        let name = uniform.try_to::<VarDictionary>().ok()?.get("name")?;
        Some(own.get_shader_parameter(&name.try_to_relaxed::<StringName>().ok()?))
    };
    let values = Vec::from_iter(uniforms.iter_shared().filter_map(value));
    if let Some(color) = values.iter().find_map(|value| value.try_to::<Color>().ok()) {
        plain.set_albedo(color);
    }
    let as_texture = |value: &Variant| value.try_to::<Gd<Texture2D>>().ok();
    if let Some(texture) = values.iter().find_map(as_texture) {
        plain.set("albedo_texture", &texture.to_variant());
    }
    plain
}
