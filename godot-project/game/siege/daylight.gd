class_name Daylight
extends Node
## Blends the light from day to night, and lights the fires.

const SUNSET: Color = Color(1.0, 0.55, 0.35)
const MOON: Color = Color(0.55, 0.65, 1.0)
const NIGHT_SKY: Color = Color(0.4, 0.42, 0.85)
## These two energies are fractions of their daytime values.
const MOON_ENERGY: float = 0.6
const NIGHT_SKY_ENERGY: float = 0.8
const FIRE_ENERGY: float = 3.5

@export var sun: DirectionalLight3D
@export var world: WorldEnvironment

## The darkness goes from 0 by day to 1 by night.
var darkness: float = 0.0:
	set = _set_darkness

@onready var _sunlight: Color = sun.light_color
@onready var _sun_energy: float = sun.light_energy
@onready var _sky: Color = world.environment.ambient_light_color
@onready var _sky_energy: float = world.environment.ambient_light_energy


func _set_darkness(value: float) -> void:
	if value == darkness:
		return
	darkness = value
	sun.light_color = _sunlight.lerp(SUNSET, minf(value * 2.0, 1.0)).lerp(MOON, value * value)
	sun.light_energy = _sun_energy * lerpf(1.0, MOON_ENERGY, value)
	world.environment.ambient_light_color = _sky.lerp(NIGHT_SKY, value)
	world.environment.ambient_light_energy = _sky_energy * lerpf(1.0, NIGHT_SKY_ENERGY, value)
	get_tree().set_group(&"firelights", "light_energy", FIRE_ENERGY * value)
