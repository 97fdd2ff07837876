// SPDX-License-Identifier: GPL-2.0
/// Firmware commands, port updates and copies to or from userspace sleep.

virtual report

@locked exists@
identifier lock =~ "^(spin|xa|rcu_read)_lock(_bh|_irq|_irqsave)?$";
identifier unlock =~ "_unlock";
identifier sleeper =~ "^(mlx5_cmd_(exec|write|simple|create)|ib_update_ports|uverbs_copy_(in|out))$";
position p;
@@
lock(...)
... when != unlock(...)
sleeper@p(...)

@script:python depends on report@
p << locked.p;
sleeper << locked.sleeper;
@@
coccilib.report.print_report(p[0], "%s() sleeps, but is called in atomic context" % sleeper)
