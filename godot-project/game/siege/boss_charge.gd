class_name BossCharge
extends CharacterBody3D
## Now and then takes the boss over from the crowd. He beats the ground, and then charges in a
## straight line at where the player stood.

signal began
signal crashed

const INTERVAL: float = 10.0
const MIN_DISTANCE: float = 7.0
const MAX_DISTANCE: float = 30.0
const WARNING_SECONDS: float = 1.2
const RUN_SECONDS: float = 1.8
const SPEED: float = 15.0
const GRAVITY: float = 30.0
const HIT_DISTANCE: float = 2.8
const DAMAGE: float = 25.0

@export var horde: SiegeHorde
@export var player: Player
@export var combat: Combat

var _seconds: float = 0.0
## This is null while the crowd has the boss.
var _figure: Node3D
var _has_hit: bool = false


func _physics_process(delta: float) -> void:
	_seconds += delta
	if not horde.is_alive(horde.boss):
		_leave_corpse()
	elif not _figure:
		if _seconds >= INTERVAL and _can_reach_player():
			_begin()
	elif _seconds >= WARNING_SECONDS + RUN_SECONDS:
		hand_back()
	elif _seconds >= WARNING_SECONDS:
		_run(delta)


func is_charging() -> bool:
	return _figure != null


func hand_back() -> void:
	if _figure:
		horde.set_agent_node(horde.boss, null)
		_figure.queue_free()
		_figure = null
		_seconds = 0.0


func _can_reach_player() -> bool:
	var from: Vector3 = horde.get_agent_position(horde.boss)
	var distance: float = from.distance_to(player.position)
	var is_in_range: bool = distance > MIN_DISTANCE and distance < MAX_DISTANCE
	return is_in_range and combat.is_in_view(from, player.position)


func _begin() -> void:
	transform = horde.get_agent_transform(horde.boss)
	reset_physics_interpolation()
	_figure = horde.instantiate_agent(horde.boss)
	add_child(_figure)
	horde.set_agent_node(horde.boss, self)
	_seconds = 0.0
	_has_hit = false
	var way: Vector3 = (player.position - position).slide(Vector3.UP)
	var turned: Quaternion = Basis.looking_at(way, Vector3.UP, true).get_rotation_quaternion()
	create_tween().tween_property(self, ^"quaternion", turned, WARNING_SECONDS / 2.0)
	velocity = way.normalized() * SPEED
	_play(&"attack", 1.0)
	began.emit()


func _run(delta: float) -> void:
	_play(&"walk", 3.0)
	velocity.y -= GRAVITY * delta
	move_and_slide()
	if not _has_hit and position.distance_to(player.position) < HIT_DISTANCE:
		_has_hit = true
		player.take_damage(DAMAGE)
	if velocity.slide(Vector3.UP).length() < SPEED / 3.0:
		crashed.emit()
		hand_back()


## The crowd draws no corpse for an agent that dies while it is carried.
func _leave_corpse() -> void:
	if _figure:
		_play(&"death", 1.0)
		var corpse_time: float = horde.kinds[SiegeHorde.Kind.BOSS].corpse_time
		_figure.create_tween().tween_callback(_figure.queue_free).set_delay(corpse_time)
		_figure = null


func _play(clip: StringName, speed: float) -> void:
	(_figure.get_node(^"AnimationPlayer") as AnimationPlayer).play(clip, 0.2, speed)
