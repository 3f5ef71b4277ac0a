/*
 * neighbours.c
 *		Finds the curves nearest to a shape and weighs them by ordinary kriging, which shares one
 *		vote among curves that are alike and gives all of it to a curve of the very same shape.
 */
#include "model/neighbours.h"

#include <math.h>
#include <stdlib.h>

#include "model/cholesky.h"

#define OWN_VARIANCE 0.03
#define OWN_RANGE 0.01

static int
compare_doubles(const void *a, const void *b)
{
	return (*(const double *) a > *(const double *) b) -
		   (*(const double *) a < *(const double *) b);
}

/* The median, over the real curves, of the first or the last token count. */
static double
typical_end(const Atlas *atlas, const ModelHost *host, bool last)
{
	double *ends = host->alloc(host->arena, atlas->nreal * sizeof(double));
	size_t count = 0;
	double median;

	for (const Site *site = atlas->sites; site < atlas->sites + atlas->count; site++)
		if (site->curve->real)
			ends[count++] = last ? site->curve->tokens->last : site->curve->tokens->first;
	qsort(ends, count, sizeof(double), compare_doubles);
	median = ends[(count - last) / 2];
	host->release(ends);
	return median;
}

void
atlas_build(Atlas *atlas, Pool *pool, const CostModel *model, const Curves *curves)
{
	Atlas built = {model, pool_zeroed(pool, curves->count * sizeof(Site)), curves->count, 0, 0};

	for (size_t i = 0; i < built.count; i++)
	{
		Curve *curve = curves->sorted[i];

		pool->host->poll();
		built.sites[i].curve = curve;
		model->traits(curve->shape, built.sites[i].traits);
		built.nreal += curve->real;
		built.most_tokens = fmax(built.most_tokens, curve->tokens->last);
	}
	if (built.nreal > 0)
	{
		double first = typical_end(&built, pool->host, false);
		double last = typical_end(&built, pool->host, true);

		for (Site *site = built.sites; site < built.sites + built.count; site++)
			site->spanning = site->curve->real && site->curve->tokens->first <= first &&
							 site->curve->tokens->last >= last;
	}
	*atlas = built;
}

static double
squared_distance(const double *a, const double *b)
{
	double sum = 0;

	for (int i = 0; i < MAX_TRAITS; i++)
		sum += (a[i] - b[i]) * (a[i] - b[i]);
	return sum;
}

double
atlas_distance(const Atlas *atlas, const double *shape)
{
	double traits[MAX_TRAITS] = {0};
	double least = INFINITY;

	atlas->model->traits(shape, traits);
	for (const Site *site = atlas->sites; site < atlas->sites + atlas->count; site++)
		if (site->curve->real || atlas->nreal == 0)
			least = fmin(least, squared_distance(traits, site->traits));
	return sqrt(least);
}

static void
keep_nearest(const Atlas *atlas, const double *traits, bool only_spanning, Neighbours *found)
{
	double distances[MAX_NEIGHBOURS];

	found->count = 0;
	for (const Site *site = atlas->sites; site < atlas->sites + atlas->count; site++)
	{
		double distance;
		int place = found->count;

		if (only_spanning && !site->spanning)
			continue;
		distance = squared_distance(traits, site->traits);
		if (place < MAX_NEIGHBOURS)
			found->count++;
		else if (distance >= distances[--place])
			continue;
		for (; place > 0 && distances[place - 1] > distance; place--)
		{
			distances[place] = distances[place - 1];
			found->sites[place] = found->sites[place - 1];
		}
		distances[place] = distance;
		found->sites[place] = site;
	}
}

/* How alike two shapes depart from the cost model. */
static double
covariance(const double *a, const double *b)
{
	double distance = sqrt(squared_distance(a, b));

	return exp(-distance) + OWN_VARIANCE * OWN_RANGE / (OWN_RANGE + distance);
}

static void
krige(const double *traits, Neighbours *neighbours)
{
	int count = neighbours->count;
	Matrix between;
	double towards[MAX_NEIGHBOURS];
	double for_mean[MAX_NEIGHBOURS];
	double unspent = 1;
	double for_mean_total = 0;

	for (int i = 0; i < count; i++)
	{
		for (int j = 0; j <= i; j++)
			between[i][j] = covariance(neighbours->sites[i]->traits, neighbours->sites[j]->traits);
		neighbours->weights[i] = towards[i] = covariance(traits, neighbours->sites[i]->traits);
		for_mean[i] = 1;
	}
	cholesky_factor(between, count);
	cholesky_solve(between, count, neighbours->weights);
	cholesky_solve(between, count, for_mean);
	for (int i = 0; i < count; i++)
	{
		unspent -= neighbours->weights[i];
		for_mean_total += for_mean[i];
	}
	neighbours->variance = covariance(traits, traits) + unspent / for_mean_total;
	for (int i = 0; i < count; i++)
	{
		neighbours->weights[i] += for_mean[i] * unspent / for_mean_total;
		neighbours->variance -= neighbours->weights[i] * towards[i];
	}
	neighbours->variance = fmax(neighbours->variance, 0);
}

void
neighbours_find(const Atlas *atlas, const double *shape, bool only_spanning, Neighbours *neighbours)
{
	double traits[MAX_TRAITS] = {0};

	atlas->model->traits(shape, traits);
	keep_nearest(atlas, traits, only_spanning, neighbours);
	if (neighbours->count > 0)
		krige(traits, neighbours);
}
