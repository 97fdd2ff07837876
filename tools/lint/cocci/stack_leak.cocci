// SPDX-License-Identifier: GPL-2.0
/// What goes to firmware or to userspace must start out zeroed,
/// or its reserved fields carry old contents of the stack.

virtual report

// A declaration in a pattern also matches one that has an initializer.
@initialized@
identifier name;
expression size;
type T;
position declared;
@@
(
T name@declared[size] = ...;
|
T name@declared = ...;
)

@command exists@
identifier buf;
identifier send =~ "^mlx5_cmd_(exec|write|create)$";
expression dev, opcode, size;
type T;
position p;
position declared != initialized.declared;
@@
T buf@declared[size];
... when != memset(buf, ...)
send@p(dev, opcode, buf, ...)

@reply exists@
identifier resp, tag;
expression arg, value;
position p;
position declared != initialized.declared;
@@
struct tag resp@declared;
... when != memset(&resp, ...)
    when != resp = value
uverbs_copy_out@p(arg, &resp, ...)

@script:python depends on report@
p << command.p;
@@
coccilib.report.print_report(p[0], "this command's input was not zeroed")

@script:python depends on report@
p << reply.p;
@@
coccilib.report.print_report(p[0], "this reply was not zeroed")
