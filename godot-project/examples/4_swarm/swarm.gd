extends Node2D
## A swarm of sprites gathers around the hero, who is the target of the CrowdMultiMesh2D.

const HERO_SPEED: float = 260.0
const HERO_RADIUS: float = 44.0
## Each agent gets this much ground when it spawns, in square pixels.
const ROOM: float = 700.0

@onready var _swarm: CrowdMultiMesh2D = $Swarm
@onready var _hero: Node2D = $Hero
@onready var _camera: Camera2D = $Hero/Camera2D
@onready var _status: Label = %Status


func _ready() -> void:
	_set_count((%Count as Slider).value)


func _physics_process(delta: float) -> void:
	var keys: Vector2 = Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	_hero.position += keys * HERO_SPEED * delta
	_status.text = "%d agents, %.1f ms a step" % [_swarm.get_count(), _swarm.get_step_time() * 1000]


## The slider's value_changed signal calls this.
func _set_count(count: float) -> void:
	var side: float = sqrt(count * ROOM)
	var area: Rect2 = Rect2(_hero.position, Vector2.ZERO).grow(side / 2.0)
	_swarm.clear()
	_swarm.spawn_in_area(int(count), area, 60.0)
	# The camera draws back from a large swarm, and the hero grows to stay in sight.
	var zoom: float = clampf(1000.0 / side, 0.2, 1.5)
	_camera.zoom = Vector2.ONE * zoom
	_hero.scale = Vector2.ONE / zoom
	_swarm.target_radius = HERO_RADIUS / zoom
