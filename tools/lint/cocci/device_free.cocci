// SPDX-License-Identifier: GPL-2.0
/// What ib_alloc_device() returns is reference counted.

virtual report

@freed exists@
expression ibdev;
position p;
@@
ibdev = ib_alloc_device(...)
...
\(kfree@p\|kvfree@p\)(ibdev)

@script:python depends on report@
p << freed.p;
@@
coccilib.report.print_report(p[0], "release an RDMA device with ib_put_device()")
