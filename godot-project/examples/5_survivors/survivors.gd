extends Node2D
## The hero fights ghouls, bats and archers with a thousand bullets and a frost nova. The enemies
## are sorted by y among the trees.

enum Kind { GHOUL, BAT, ARCHER }

const WAVE: Array[int] = [130, 20, 4]
const MOST_ENEMIES: int = 5000
const FIELD: Rect2 = Rect2(-1980.0, -1980.0, 3960.0, 3960.0)
const HERO_SPEED: float = 240.0
const HERO_RADIUS: float = 24.0
const BULLETS: int = 1000
const BULLET_SPEED: float = 300.0
const NOVA_RADIUS: float = 420.0
const NOVA_SECONDS: float = 3.0
const ARROW_SECONDS: float = 0.3

var health: int = 100

var _bullets: PackedVector2Array = []
var _velocities: PackedVector2Array = []
var _shots: int = 0
## Maps the position that each arrow was shot from to the time of the shot.
var _arrows: Dictionary[Vector2, float] = {}
var _seconds: float = 0.0
var _nova_at: float = -NOVA_SECONDS

@onready var _grid: NavGrid = $NavGrid
@onready var _horde: CrowdMultiMesh2D = $Horde
@onready var _hero: Node2D = $Hero
@onready var _missiles: Node2D = $Missiles


func _ready() -> void:
	# A tree's cell is only on layer 2, which lets bats and shots through.
	for tree: Node2D in $Trees.get_children():
		_grid.set_cell_layers(_grid.world_to_cell_2d(tree.position), 2)
	_bullets.resize(BULLETS)
	_velocities.resize(BULLETS)
	for wave: int in 10:
		_send_wave()


func _physics_process(delta: float) -> void:
	_seconds += delta
	var keys: Vector2 = Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	var motion: Vector2 = _horde.slide_motion(
		_hero.position, HERO_RADIUS, keys * HERO_SPEED * delta
	)
	if not _grid.is_solid(_grid.world_to_cell_2d(_hero.position + motion)):
		_hero.position += motion
	if Input.is_physical_key_pressed(KEY_SPACE) and _seconds > _nova_at + NOVA_SECONDS:
		_cast_nova()
	_move_bullets(delta)
	_missiles.queue_redraw()
	(%Status as Label).text = "Health %d   ·   %d enemies" % [health, _horde.get_count()]
	if health <= 0:
		get_tree().reload_current_scene.call_deferred()


func _send_wave() -> void:
	if _horde.get_count() < MOST_ENEMIES:
		for kind: int in WAVE.size():
			_horde.spawn_in_area(WAVE[kind], FIELD, 1100.0, kind)


func _cast_nova() -> void:
	_nova_at = _seconds
	var chilled: PackedInt64Array = _horde.query_radius(_hero.position, NOVA_RADIUS)
	_horde.set_agents_speed_scale(chilled, 0.0, NOVA_SECONDS)
	_horde.set_agents_tint(chilled, Color(0.35, 0.7, 1.0), NOVA_SECONDS)


## Bullets are not nodes. One call finds the hits of all of them. A spent bullet has no velocity.
func _move_bullets(delta: float) -> void:
	for arm: int in 6:
		_bullets[_shots % BULLETS] = _hero.position
		var angle: float = _seconds + arm * TAU / 6.0 + randf() * 0.25
		_velocities[_shots % BULLETS] = Vector2.from_angle(angle) * BULLET_SPEED
		_shots += 1
	var before: PackedVector2Array = _bullets.duplicate()
	for index: int in BULLETS:
		_bullets[index] += _velocities[index] * delta
	var hits: PackedInt64Array = _horde.raycast_many(before, _bullets)
	for index: int in BULLETS:
		if hits[index] != -1 and _velocities[index]:
			_horde.damage(hits[index], 1.0)
			_velocities[index] = Vector2.ZERO


func _on_attacked(_target: Node, ids: PackedInt64Array) -> void:
	health -= ids.size()
	for id: int in ids:
		if _horde.get_agent_kind(id) == Kind.ARCHER:
			_arrows[_horde.get_agent_position(id)] = _seconds


func _draw_missiles() -> void:
	var streaks: PackedVector2Array = []
	for index: int in BULLETS:
		streaks.append_array([_bullets[index], _bullets[index] - _velocities[index] * 0.03])
	_missiles.draw_multiline(streaks, Color.GOLD, 4.0)
	for from: Vector2 in _arrows.keys():
		var tip: Vector2 = from.lerp(_hero.position, (_seconds - _arrows[from]) / ARROW_SECONDS)
		_missiles.draw_line(tip, tip.move_toward(from, 40.0), Color.TOMATO, 5.0)
		if _seconds > _arrows[from] + ARROW_SECONDS:
			_arrows.erase(from)
	var frost: float = 1.0 - (_seconds - _nova_at) * 2.0
	if frost > 0.0:
		_missiles.draw_circle(_hero.position, NOVA_RADIUS, Color(0.6, 0.9, 1.0, frost * 0.5))
