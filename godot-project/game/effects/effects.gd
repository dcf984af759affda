class_name Effects
extends Node3D
## Shows the visual effects. It creates no nodes while the game runs.

const CHEST: Vector3 = Vector3(0.0, 1.1, 0.0)

@onready var _hits: BurstPool = $Hits
@onready var _sparks: BurstPool = $Sparks
@onready var _wounds: BurstPool = $Wounds
@onready var _deaths: BurstPool = $Deaths
@onready var _pickups: BurstPool = $Pickups
@onready var _explosions: BurstPool = $Explosions
@onready var _stains: Stains = $Stains


func show_hit(at: Vector3) -> void:
	_hits.play(at)


func show_sparks(at: Vector3) -> void:
	_sparks.play(at)


func show_wound(at: Vector3) -> void:
	_wounds.play(at + CHEST)


func show_death(at: Vector3) -> void:
	_deaths.play(at + CHEST)
	stain([at])


func show_pickup(at: Vector3) -> void:
	_pickups.play(at)


func show_explosion(at: Vector3) -> void:
	_explosions.play(at)


func stain(positions: PackedVector3Array) -> void:
	_stains.add(positions)
