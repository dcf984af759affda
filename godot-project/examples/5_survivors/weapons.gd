class_name SurvivorWeapons
extends Node2D
## Runs the hero's six weapons, which are this node's children. A weapon of level 0 is disabled.

## This is the damage of each weapon at level 1.
const DAMAGE: Dictionary[StringName, float] = {
	&"Knives": 2.0, &"Whip": 4.0, &"Missiles": 3.0, &"Blades": 3.0, &"Frost": 0.5, &"BlackHole": 2.0
}

@export var horde: CrowdMultiMesh2D

var levels: Dictionary[StringName, int] = {}

var _ticks: int = 0

@onready var _whip: CrowdArea2D = $Whip
@onready var _hole: CrowdArea2D = $BlackHole


func _ready() -> void:
	for weapon: StringName in DAMAGE:
		levels[weapon] = 0
		_switch(get_node(NodePath(weapon)), false)
	upgrade(&"Knives")
	upgrade(&"Whip")


func _physics_process(delta: float) -> void:
	_ticks += 1
	var enemy: int = horde.get_nearest(global_position, 700.0)
	var aim: Vector2 = (
		Vector2.RIGHT if enemy == -1 else horde.get_agent_position(enemy) - global_position
	)
	if enemy != -1 and _ticks % maxi(7 - levels[&"Knives"], 1) == 0:
		($Knives as ProjectileMultiMesh2D).fire(
			[global_position], [aim.rotated(randf_range(-0.2, 0.2))]
		)
	if enemy != -1 and levels[&"Missiles"] > 0 and _ticks % 20 == 0:
		($Missiles as ProjectileMultiMesh2D).fire(
			[global_position], [Vector2.from_angle(randf() * TAU)]
		)
	($Blades as Node2D).rotation += 4.0 * delta
	# The whip swings through half a turn in every second.
	_switch(_whip, _ticks % 60 < 12)
	_whip.rotation = aim.angle() - PI / 2.0 if _ticks % 60 == 0 else _whip.rotation + PI / 11.0
	_whip.position = Vector2.from_angle(_whip.rotation) * 110.0
	if _ticks % 240 == 1:
		_hole.global_position = global_position + aim.normalized() * 450.0
		_hole.reset_motion()


func upgrade(weapon: StringName) -> void:
	levels[weapon] += 1
	var node: Node2D = get_node(NodePath(weapon))
	_switch(node, true)
	var parts: Array = [node] + node.get_children()
	if node is ProjectileMultiMesh2D:
		parts = (node as ProjectileMultiMesh2D).kinds
	for part: Object in parts:
		part.set(&"damage", DAMAGE[weapon] * levels[weapon])


func _switch(weapon: Node2D, is_on: bool) -> void:
	weapon.visible = is_on
	weapon.process_mode = PROCESS_MODE_INHERIT if is_on else PROCESS_MODE_DISABLED
