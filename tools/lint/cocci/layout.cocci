// SPDX-License-Identifier: GPL-2.0
/// A buffer for one firmware layout must not be accessed as another.
/// The compiler cannot tell: both are arrays of __be32.

virtual report

@access@
identifier buf, declared, used;
identifier accessor =~ "^mlx5_(get|set|get64|set64|addr)$";
type T;
position p;
@@
(
T buf[mlx5_words(declared)];
|
T buf[mlx5_words(declared)] = ...;
)
<+... accessor@p(used, buf, ...) ...+>

@script:python depends on report@
p << access.p;
declared << access.declared;
used << access.used;
@@
if declared != used:
    coccilib.report.print_report(p[0], "a buffer for %s is used as %s" % (declared, used))
