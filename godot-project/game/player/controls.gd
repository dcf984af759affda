class_name Controls
extends Node3D
## What a person or the bot wants the player to do in this tick.

## On the ground plane, at most 1 long.
var movement: Vector3 = Vector3.ZERO
## From the player to the place that is aimed at. Its Y is how far above chest height there.
var aim: Vector3 = Vector3.FORWARD
var fires_rifle: bool = false
var fires_shotgun: bool = false
var throws_grenade: bool = false
## The rest are for the siege.
var builds: bool = false
var calls_night: bool = false
## The squad to send where it aims, or -1.
var sends_squad: int = -1


## Brings the fields up to date.
func decide() -> void:
	pass
